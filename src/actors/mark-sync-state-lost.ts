import { LOST_RECORD } from '../api/names.ts';
import { type Actor, done } from './actor.ts';

export const markSyncStateLost: Actor<'MarkSyncStateLost'> = async ({ target }, { kube }) => {
  await kube.patch(target, { metadata: { annotations: { leader: LOST_RECORD.leader, sync_standby: null } } });
  return done;
};
