import { runSQL } from '../../../postgres/sql.ts';
import { type Command, done, retry } from '../../common/actor.ts';
import type { Actor } from '../actor.ts';
import { storeReference } from './store-reference.ts';

/** Patroni has PostgreSQL write one before it steps down, and says nothing of that meanwhile. */
const IS_STEPPING_DOWN = `SELECT EXISTS (SELECT FROM pg_stat_activity
  WHERE application_name = 'Patroni' AND state = 'active' AND query = 'CHECKPOINT')`;

export type WithdrawSwitchover = Command<'WithdrawSwitchover', { primary?: string }>;

/** Patroni keeps a request until it can act on it, however long ago that was given up. */
export const WithdrawSwitchover: Actor<WithdrawSwitchover> = {
  type: 'WithdrawSwitchover',
  run: async ({ primary }, { observation, kube, run }) => {
    const request = { leader: null, member: null, scheduled_at: null };
    await kube.patch(storeReference(observation, 'failover'), { metadata: { annotations: request } });
    // A primary that cannot be asked has not been asked to step down either.
    const answer = primary && (await runSQL(run, primary, IS_STEPPING_DOWN).catch(() => ''));
    return answer?.trim() === 't' ? retry(`${primary} has begun to step down, and is writing a checkpoint`) : done;
  },
};
