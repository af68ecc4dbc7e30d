import { type Actor, done } from './actor.ts';

export const patchMetadata: Actor<'PatchMetadata'> = async ({ target, labels, annotations }, { kube }) => {
  await kube.patch(target, { metadata: { labels, annotations } });
  return done;
};
