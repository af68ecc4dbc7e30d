import { type Actor, done } from './actor.ts';

export const requestRun: Actor<'RequestRun'> = async ({ manifest }, { kube }) => {
  await kube.apply(manifest);
  return done;
};
