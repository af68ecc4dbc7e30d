import { type Actor, done } from './actor.ts';

export const removeResource: Actor<'RemoveResource'> = async ({ target }, { kube }) => {
  await kube.remove(target);
  return done;
};
