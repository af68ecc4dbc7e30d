import { labels } from '../../api/common/names.ts';
import { type Address, addressOf, type LiveObject, type Manifest, referenceTo } from '../../api/common/objects.ts';
import { isInForce } from '../../builders/common/drift.ts';
import { slim } from '../../kube/slim.ts';
import type { CommonTools } from './actor.ts';
import { readOwn } from './read-own.ts';

// Other operators' kinds may not exist, and so are not watched.

/** Gives the object, or nothing if Kubernetes does not have its kind. */
export async function ensureOptional(manifest: Manifest, tools: CommonTools): Promise<LiveObject | undefined> {
  const live = await readOwn(addressOf(manifest), tools);
  if (live && isInForce(manifest, slim(live))) return live;
  if (!live && !(await tools.kube.serves(manifest.kind))) return undefined;
  return tools.kube.apply(manifest, live && referenceTo(live));
}

export async function removeIfOurs({ kind, name }: Address, { observation, kube }: CommonTools): Promise<void> {
  const { namespace, uid } = observation.cluster;
  const live = await kube.get({ kind, name, namespace });
  if (live?.metadata.labels?.[labels.clusterUID] === uid) await kube.remove(referenceTo(live));
}
