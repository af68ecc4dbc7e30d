import { referenceTo } from '../api/objects.ts';
import { type Actor, done } from './actor.ts';

export const writeStatus: Actor<'WriteStatus'> = async ({ changes }, { observation, kube }) => {
  await kube.patchStatus(referenceTo(observation.resource), changes);
  return done;
};
