import { isFinished } from '../../api/common/run.ts';
import { isReady } from '../../api/postgres/cluster-status.ts';
import { defineGuard } from '../cluster/guard.ts';
import { activityOf, problemsIn } from '../cluster/progress.ts';
import { delays } from '../cluster/setup.ts';
import { primaryOf } from './members/health.ts';
import type { Context } from './types.ts';

// What the shared chart asks of a PostgreSQL cluster.

export const isServing = defineGuard('a primary serves', ({ observation }: Context) => !!primaryOf(observation));

export const isEstablished = defineGuard(
  'it has been running before',
  ({ observation, state }: Context) => state === 'Running' || !!observation.cluster.status.firstReadyAt,
);

export const isComplete = defineGuard(
  'it serves, and nothing is left to do',
  (context: Context) => !!primaryOf(context.observation) && !activityOf(context),
);

/** A database that serves has not failed, whatever edit is stuck. Stalled tells of that. */
export const isBlocked = defineGuard('it cannot serve without a change', (context: Context) =>
  context.observation.cluster.status.firstReadyAt
    ? !primaryOf(context.observation) && problemsIn(context, ['lifecycle']).some(({ stalled }) => stalled)
    : context.state !== 'Running' && problemsIn(context).some(({ stalled }) => stalled),
);

export const isQuiet = defineGuard('nothing is under way', ({ observation, state }: Context) => {
  const { cluster, store, now, operations, backups, drills } = observation;
  return (
    state === 'Running' &&
    store.leaseExpires >= now + delays.observeAgain &&
    isReady(cluster.status) &&
    [...operations, ...backups, ...drills].every(isFinished)
  );
});
