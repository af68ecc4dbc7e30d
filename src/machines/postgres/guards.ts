import { isReady } from '../../api/common/cluster-status.ts';
import { isFinished } from '../../api/common/run.ts';
import { defineGuard } from '../cluster/guard.ts';
import { delays } from '../cluster/setup.ts';
import type { Context } from './types.ts';

export const isQuiet = defineGuard('nothing is under way', ({ observation, state }: Context) => {
  const { cluster, store, now, operations, backups, drills } = observation;
  return (
    state === 'Running' &&
    store.leaseExpires >= now + delays.observeAgain &&
    isReady(cluster.status) &&
    [...operations, ...backups, ...drills].every(isFinished)
  );
});
