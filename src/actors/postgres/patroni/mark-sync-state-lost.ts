import type { Reference } from '../../../api/common/objects.ts';
import { LOST_RECORD } from '../../../api/postgres/names.ts';
import { type Command, done } from '../../common/actor.ts';
import type { Actor } from '../actor.ts';

export type MarkSyncStateLost = Command<'MarkSyncStateLost', { target: Reference }>;

export const MarkSyncStateLost: Actor<MarkSyncStateLost> = {
  type: 'MarkSyncStateLost',
  run: async ({ target }, { kube }) => {
    await kube.patch(target, { metadata: { annotations: { leader: LOST_RECORD.leader, sync_standby: null } } });
    return done;
  },
};
