import type { Fact, Situation } from '../chart-types.ts';
import { primaryOf } from './health.ts';
import { activityOf, problemsIn } from './progress.ts';

const isServing = ({ observation }: Situation): boolean => !!primaryOf(observation);
const isEstablished = ({ observation, state }: Situation): boolean =>
  state === 'Running' || !!observation.cluster.status.firstReadyAt;

export const facts: Record<Fact, (situation: Situation) => boolean> = {
  deleting: ({ observation }) => !!observation.resource.metadata.deletionTimestamp,
  established: isEstablished,
  serving: isServing,
  complete: (situation) => isServing(situation) && !activityOf(situation),
  // A database that serves has not failed, whatever edit is stuck. Stalled tells of that.
  blocked: (situation) =>
    situation.observation.cluster.status.firstReadyAt
      ? !isServing(situation) && problemsIn(situation, ['lifecycle']).some(({ stalled }) => stalled)
      : situation.state !== 'Running' && problemsIn(situation).some(({ stalled }) => stalled),
  edited: ({ observation, overdue }) => overdue?.generation !== observation.resource.metadata.generation,
};
