import { labels } from '../../api/common/names.ts';
import { type Address, isKeptKind, type Kind, type Live, referenceTo } from '../../api/common/objects.ts';
import { childOf } from '../../observe/common/observation.ts';
import { Refusal, type CommonTools } from './actor.ts';

/**
 * Reads an object before it is written: the cache only holds what carries our label, so it cannot tell that a name
 * is free. Refuses an object that is somebody else's.
 */
export async function readOwn<K extends Kind>(
  address: Address<K>,
  { observation, kube }: CommonTools,
): Promise<Live<K> | undefined> {
  const { name, uid, engine } = observation.cluster;
  const live = await kube.get(address);
  if (!live) return undefined;
  const { labels: found = {}, ownerReferences = [], deletionTimestamp } = live.metadata;
  const what = `the ${address.kind} ${address.name}`;
  if (deletionTimestamp) throw new Error(`${what} is still being deleted`);
  const kept = isKeptKind(address.kind);
  const isOwn = found[labels.clusterUID] === uid || ownerReferences.some((owner) => owner.uid === uid);
  if (isOwn || (kept && found[engine.label] === name)) return live;
  const adoption = kept ? `, or label it ${engine.label}=${name} to have it adopted` : '';
  throw new Refusal(
    'NameTaken',
    `${what} exists and is not this cluster's: remove it or rename the cluster${adoption}`,
  );
}

/** Makes an object of ours that the cache does not hold visible to it again. Tells whether there was one. */
export async function recoverLabel(address: Address, tools: CommonTools): Promise<boolean> {
  const { observation, kube } = tools;
  const { engine, name } = observation.cluster;
  const live = childOf(observation, address.kind, address.name) ? undefined : await readOwn(address, tools);
  if (live) await kube.patch(referenceTo(live), { metadata: { labels: { [engine.label]: name } } });
  return !!live;
}
