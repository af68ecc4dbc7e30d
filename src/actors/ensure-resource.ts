import { labels } from '../api/names.ts';
import { addressOf, referenceTo } from '../api/objects.ts';
import { childOf } from '../api/observation.ts';
import { type Actor, done } from './actor.ts';
import { readOwn } from './read-own.ts';

export const ensureResource: Actor<'EnsureResource'> = async ({ manifest }, tools) => {
  const { kube, observation } = tools;
  const live = await readOwn(addressOf(manifest), tools);
  if (live && !childOf(observation, manifest.kind, manifest.metadata.name)) {
    // It lost its label, so the manifest was built without knowing it. Make it visible, and let the rules look again.
    await kube.patch(referenceTo(live), { metadata: { labels: { [labels.cluster]: observation.cluster.name } } });
    return done;
  }
  await kube.apply(manifest, live && referenceTo(live));
  return done;
};
