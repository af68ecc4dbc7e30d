import { type Actor, done } from '../common/actor.ts';

export const writeRun: Actor<'WriteOperation' | 'WriteBackup'> = async ({ target, changes }, { kube }) => {
  await kube.patchStatus(target, changes);
  return done;
};
