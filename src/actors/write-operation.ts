import { type Actor, done } from './actor.ts';

export const writeOperation: Actor<'WriteOperation'> = async ({ target, changes }, { kube }) => {
  await kube.patchStatus(target, changes);
  return done;
};
