import { isFinished, isRunning } from '../../api/common/run.ts';
import { isReady } from '../../api/postgres/cluster-status.ts';
import { type Fact, LOOK_AGAIN_MS, type Situation } from '../cluster/chart-types.ts';
import { primaryOf } from './members/health.ts';
import { activityOf, problemsIn } from './status/progress.ts';
import { isSound } from './updating/one-at-a-time.ts';

const isServing = ({ observation }: Situation): boolean => !!primaryOf(observation);
const isEstablished = ({ observation, state }: Situation): boolean =>
  state === 'Running' || !!observation.cluster.status.firstReadyAt;

/** Nothing is under way, and the primary's lock is not about to run out. */
function isQuiet({ observation, state }: Situation): boolean {
  const { cluster, store, now, operations, backups, drills } = observation;
  return (
    state === 'Running' &&
    store.leaseExpires >= now + LOOK_AGAIN_MS &&
    isReady(cluster.status) &&
    [...operations, ...backups, ...drills].every(isFinished)
  );
}

const facts: Record<Fact, (situation: Situation) => boolean> = {
  deleting: ({ observation }) => !!observation.resource.metadata.deletionTimestamp,
  established: isEstablished,
  serving: isServing,
  settled: ({ phase, observation }) =>
    !phase && observation.instances.every((instance) => isSound(observation, instance)),
  quiet: isQuiet,
  overdueWithNoPrimary: (situation) => !!situation.overdue && !isServing(situation),
  complete: (situation) => isServing(situation) && !activityOf(situation),
  // A database that serves has not failed, whatever edit is stuck. Stalled tells of that.
  blocked: (situation) =>
    situation.observation.cluster.status.firstReadyAt
      ? !isServing(situation) && problemsIn(situation, ['lifecycle']).some(({ stalled }) => stalled)
      : situation.state !== 'Running' && problemsIn(situation).some(({ stalled }) => stalled),
  backingUp: ({ observation }) => observation.backups.some(isRunning),
  drilling: ({ observation }) => observation.drills.some(isRunning),
  edited: ({ observation, overdue }) => overdue?.generation !== observation.resource.metadata.generation,
};

export function holds(fact: Fact, situation: Situation): boolean {
  return facts[fact](situation);
}
