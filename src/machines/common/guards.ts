import type { CommonInstance } from '../../observe/common/instance.ts';
import type { CommonObservation } from '../../observe/common/observation.ts';
import { defineGuard } from '../cluster/guard.ts';
import type { LifecycleParts } from '../cluster/lifecycle.ts';
import { activityOf, problemsIn } from '../cluster/progress.ts';
import type { Members } from './members.ts';

/** What the lifecycle asks of any cluster. */
export function lifecycleGuards<I extends CommonInstance>(
  members: Members<I>,
): Pick<LifecycleParts, 'isServing' | 'isEstablished' | 'isComplete' | 'isBlocked'> {
  const isServing = defineGuard<CommonObservation<I>>(
    'a primary serves',
    ({ observation }) => !!members.primaryOf(observation),
  );
  return {
    isServing,
    isEstablished: defineGuard(
      'it has been running before',
      ({ observation, state }) => state === 'Running' || !!observation.cluster.status.firstReadyAt,
    ),
    isComplete: defineGuard(
      'it serves, and nothing is left to do',
      (context) => isServing({ context }) && !activityOf(context),
    ),
    // A database that serves has not failed, whatever edit is stuck. Stalled tells of that.
    isBlocked: defineGuard('it cannot serve without a change', (context) =>
      context.observation.cluster.status.firstReadyAt
        ? !isServing({ context }) && problemsIn(context, ['lifecycle']).some(({ stalled }) => stalled)
        : context.state !== 'Running' && problemsIn(context).some(({ stalled }) => stalled),
    ),
  };
}
