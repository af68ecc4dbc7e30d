import { LOST_RECORD } from '../../../api/postgres/names.ts';
import { type Actor, done } from '../../common/actor.ts';

export const markSyncStateLost: Actor<'MarkSyncStateLost'> = async ({ target }, { kube }) => {
  await kube.patch(target, { metadata: { annotations: { leader: LOST_RECORD.leader, sync_standby: null } } });
  return done;
};
