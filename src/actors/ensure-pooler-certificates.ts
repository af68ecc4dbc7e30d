import { poolerSecret } from '../builders/pooler.ts';
import { heldIn } from '../builders/tls-secrets.ts';
import { type Actor, done } from './actor.ts';
import { writeSecret } from './write-secret.ts';

export const ensurePoolerCertificates: Actor<'EnsurePoolerCertificates'> = async (_, tools) => {
  const { observation } = tools;
  await writeSecret(poolerSecret(observation.cluster, heldIn(observation).tls), tools);
  return done;
};
