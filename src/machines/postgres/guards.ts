import { isReady } from '../../api/common/cluster-status.ts';
import { isFinished } from '../../api/common/run.ts';
import { defineGuard } from '../cluster/guard.ts';
import { delays } from '../cluster/setup.ts';
import { hasSettled, isHibernating } from '../common/settling.ts';
import type { Context } from './types.ts';

export const isQuiet = defineGuard('nothing is under way', (context: Context) => {
  const { cluster, store, now, operations, backups, drills } = context.observation;
  const isServing =
    context.state === 'Running' && store.leaseExpires >= now + delays.observeAgain && isReady(cluster.status);
  return (isServing || isHibernating(context)) && [...operations, ...backups, ...drills].every(isFinished);
});

/** What was read from a host grows old. */
export const isSettled = defineGuard(
  'it has settled',
  (context: Context) => !context.observation.hosts && hasSettled(context),
);
