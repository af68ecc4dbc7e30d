import type { Reference } from '../../../api/common/objects.ts';
import { LOST_RECORD } from '../../../api/postgres/names.ts';
import { type Command, done } from '../../common/actor.ts';
import type { Actor } from '../actor.ts';

export type MarkRecordLost = Command<'MarkRecordLost', { key: 'leader' | 'sync'; target: Reference }>;

export const MarkRecordLost: Actor<MarkRecordLost> = {
  type: 'MarkRecordLost',
  run: async ({ key, target }, { kube }) => {
    const { leader, optime } = LOST_RECORD;
    await kube.patch(target, {
      metadata: { annotations: key === 'sync' ? { leader, sync_standby: null } : { optime } },
    });
    return done;
  },
};
