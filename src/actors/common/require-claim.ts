import { Refusal } from './actor.ts';
import type { Reader } from './read-secret.ts';

/** A pod that mounts a missing claim would never start. The user's claims are in no cache. */
export async function requireClaim(name: string, { kube, observation }: Reader): Promise<void> {
  const claim = await kube.get({ kind: 'PersistentVolumeClaim', namespace: observation.cluster.namespace, name });
  if (!claim || claim.metadata.deletionTimestamp)
    throw new Refusal('NoClaim', `the repository's claim ${name} ${claim ? 'is being deleted' : 'does not exist'}`);
}
