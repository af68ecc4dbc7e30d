import { type Actor, done } from './actor.ts';

export const resizePVC: Actor<'ResizePVC'> = async ({ manifest, target }, { kube }) => {
  await kube.apply(manifest, target);
  return done;
};
