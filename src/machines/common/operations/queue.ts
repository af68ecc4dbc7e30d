import type { WriteOperation } from '../../../actors/common/write-run.ts';
import { holds } from '../../../api/common/cluster-status.ts';
import type { CommonOperation } from '../../../api/common/operation.ts';
import type { CommonInstance } from '../../../observe/common/instance.ts';
import type { CommonObservation } from '../../../observe/common/observation.ts';
import type { CommonContext, Decision } from '../../cluster/types.ts';
import { isSteadilyUp, type Members } from '../members.ts';
import { type Admission, dataIDRefusal } from './admission.ts';
import type { Ending } from './endings.ts';
import { beginRun, finishRun, updateMessage, updateRun } from './run-status.ts';

/** What an engine says of its operations. */
export interface OperationRules<I extends CommonInstance> {
  members: Members<I>;
  /** Why it is refused at once, and not held until it could run. */
  refusal?(observation: CommonObservation<I>, spec: CommonOperation['spec']): string | undefined;
  /** What the next one waits for. */
  holdUp?(observation: CommonObservation<I>): string | undefined;
  admit(observation: CommonObservation<I>, spec: CommonOperation['spec']): Admission;
  endOf(context: CommonContext<CommonObservation<I>>, operation: CommonOperation): Ending;
}

/** The one before it was deleted in the middle of its work, and a member is still down or being rebuilt for that. */
function awaitsEffects<I extends CommonInstance>(
  members: Members<I>,
  observation: CommonObservation<I>,
  { status }: CommonOperation,
): boolean {
  const { cluster, instances, endedOperations } = observation;
  const wasDeleted =
    !!status?.queuedBehind && endedOperations.every(({ metadata }) => metadata.uid !== status.queuedBehind);
  const isStalled = holds(cluster.status, 'Stalled');
  return (
    wasDeleted &&
    !isStalled &&
    instances.some((each) => !isSteadilyUp(members, observation, each) || each.volume?.rebuilding)
  );
}

function advance<I extends CommonInstance>(
  rules: OperationRules<I>,
  context: CommonContext<CommonObservation<I>>,
  operation: CommonOperation,
): Decision<WriteOperation>[] {
  const { observation, decisions } = context;
  const { cluster, pause } = observation;
  if (operation.status?.phase === 'Running') {
    const end: Ending =
      operation.status.clusterUID === cluster.uid
        ? rules.endOf(context, operation)
        : ['Failed', 'The cluster that it began on was deleted'];
    return end
      ? [finishRun(observation, operation, ...end)]
      : updateMessage(operation, 'Running', decisions.lifecycle?.reason ?? operation.status.message ?? '');
  }
  if (pause) return updateMessage(operation, 'Pending', 'The cluster is paused');
  if (observation.invalid)
    return updateMessage(operation, 'Pending', `The cluster's spec must be mended first: ${observation.invalid}`);
  const refusal = rules.refusal?.(observation, operation.spec);
  if (refusal) return [finishRun(observation, operation, 'Failed', `Refused: ${refusal}`)];
  // A Failover may be what the first primary waits for.
  const mayRun = cluster.status.dataID ?? operation.spec.type === 'Failover';
  const holdUp = mayRun ? rules.holdUp?.(observation) : 'The cluster is still being made';
  if (holdUp) return updateMessage(operation, 'Pending', holdUp);
  const admitted = dataIDRefusal(observation, operation.spec) ?? rules.admit(observation, operation.spec);
  if (typeof admitted !== 'string') return [beginRun(observation, operation, admitted)];
  return awaitsEffects(rules.members, observation, operation)
    ? updateMessage(operation, 'Pending', 'Waiting for the end of what a deleted operation began')
    : [finishRun(observation, operation, 'Failed', `Refused: ${admitted}`)];
}

function queueBehind({ metadata }: CommonOperation, operation: CommonOperation): Decision<WriteOperation>[] {
  const changes = { phase: 'Pending', message: `Waiting for ${metadata.name}`, queuedBehind: metadata.uid } as const;
  return operation.status?.queuedBehind === metadata.uid ? [] : [updateRun(operation, changes)];
}

/** This only admits and concludes. The lifecycle does the work, for which a running operation is one more need. */
export function queueOperations<I extends CommonInstance>(
  rules: OperationRules<I>,
  context: CommonContext<CommonObservation<I>>,
): Decision<WriteOperation>[] {
  const [first, ...rest] = context.observation.operations;
  return first
    ? [...advance(rules, context, first), ...rest.flatMap((operation) => queueBehind(first, operation))]
    : [];
}
