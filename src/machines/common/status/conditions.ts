import type { Condition } from '../../../api/common/cluster-status.ts';
import { timestamp } from '../../../lib/time.ts';
import { activityOf, type ReportedProblem } from '../../cluster/progress.ts';
import type { CommonContext } from '../../cluster/types.ts';
import type { Answer, StatusParts } from './parts.ts';
import { pendingMaintenance } from './step-text.ts';

export function conditionsOf(
  parts: StatusParts,
  context: CommonContext,
  step: string,
  problem?: ReportedProblem,
): Condition[] {
  const { observation, state } = context;
  const { generation = 0 } = observation.resource.metadata;
  const isAvailable = parts.available(observation);
  const isSettled = state === 'Running' && !problem && !activityOf(context);
  const isResting = isSettled || (state === 'Paused' && !activityOf(context));
  const pending = pendingMaintenance(parts, observation);
  const cause = problem?.cause ?? (state === 'Running' ? 'Repairing' : state);
  const answers: Record<string, Answer> = {
    Ready: isSettled ? [isAvailable[0], isAvailable[0] ? 'InForce' : isAvailable[1], step] : [false, cause, step],
    Available: isAvailable,
    Reconciling: isResting || problem?.stalled ? [false, 'Idle', 'Nothing is being done'] : [true, cause, step],
    Stalled: problem?.stalled ? [true, cause, step] : [false, 'NotStalled', 'Nothing is in the way'],
    ...parts.conditionsOf(observation),
    PendingMaintenance: pending
      ? [true, 'OutsideWindow', pending]
      : [false, 'NothingPending', 'No change waits for a window'],
  };
  return Object.entries(answers).map(([type, [holds, reason, message]]) => {
    const status = holds ? 'True' : 'False';
    const before = observation.cluster.status.conditions?.find((old) => old.type === type && old.status === status);
    const lastTransitionTime = before?.lastTransitionTime ?? timestamp(observation.now);
    return { type, status, reason, message, observedGeneration: generation, lastTransitionTime };
  });
}
