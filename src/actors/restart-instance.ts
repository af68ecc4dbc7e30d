import { type Actor, done } from './actor.ts';

/** Deletes the pod. Its StatefulSet makes the next one. */
export const restartInstance: Actor<'RestartInstance'> = async ({ target }, { kube }) => {
  await kube.remove(target);
  return done;
};
