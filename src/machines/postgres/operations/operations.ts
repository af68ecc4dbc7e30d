import type { WriteOperation } from '../../../actors/postgres/write-run.ts';
import type { Operation } from '../../../api/postgres/operation.ts';
import { isCuttingOver } from '../../../api/postgres/upgrade-status.ts';
import { MINUTE } from '../../../lib/time.ts';
import type { Instance, Observation } from '../../../observe/postgres/observation.ts';
import { problemsIn } from '../../cluster/progress.ts';
import type { Decision } from '../../cluster/types.ts';
import { instanceNamed, isBroken, isUp, lockHolder, primaryOf } from '../members/health.ts';
import { watchProgress } from '../status/stalling.ts';
import type { Context, Rule } from '../types.ts';
import { isHealthy } from '../updating/one-at-a-time.ts';
import { admitOperation } from './admission.ts';
import { beginRun, finishRun, updateMessage, updateRun } from './run-status.ts';

/** A switchover has succeeded by then, even if a member does not follow the new primary yet. */
const REJOIN_MS = MINUTE;
const TAKE_UP_MS = MINUTE;

type Ending = [phase: 'Succeeded' | 'Failed', message: string] | undefined;

function endOfMove(observation: Observation, { status = {} }: Operation): Ending {
  const primary = primaryOf(observation);
  if (observation.cluster.status.switchover) return undefined;
  if (!instanceNamed(observation, status.to)) return ['Failed', `${status.to} is gone`];
  if (!primary || primary.name === status.from) return undefined;
  if (primary.name !== status.to) return ['Failed', `${primary.name} became the primary instead`];
  // The next operation may well need the old primary, and the replicas, which take a moment to follow the new one.
  const isAwaited = (instance: Instance): boolean =>
    instance.name === status.from || (!!status.from && !!instance.pod && !isBroken(observation, instance));
  const isSettled =
    observation.instances.filter(isAwaited).every((instance) => isUp(observation, instance)) ||
    observation.now - Date.parse(status.startedAt ?? '') > REJOIN_MS;
  return isSettled ? ['Succeeded', `${primary.name} is the primary`] : undefined;
}

function endOfReplacement(observation: Observation, { spec, status }: Operation): Ending {
  const concerned = observation.instances.filter(({ name, wanted }) => wanted && name === (spec.instance ?? name));
  if (concerned.length === 0) return ['Failed', `${spec.instance} is no longer part of the cluster`];
  const isDone = (instance: Instance): boolean => {
    const { pod, volume } = instance;
    const isOld = [pod?.object, volume?.object].some((object) =>
      status?.replaces?.includes(object?.metadata.uid ?? ''),
    );
    return !isOld && !volume?.rebuilding && isHealthy(observation, instance);
  };
  const listed = concerned.map(({ name }) => name).join(', ');
  return concerned.every(isDone)
    ? ['Succeeded', `${spec.type === 'Restart' ? 'Restarted' : 'Rebuilt'} ${listed}`]
    : undefined;
}

function endOfRestore({ cluster: { status } }: Observation, { metadata }: Operation): Ending {
  const { restore, source } = status;
  if (restore?.operation !== metadata.uid || restore.stage !== 'ending') return undefined;
  return restore.failure
    ? ['Failed', restore.failure]
    : ['Succeeded', [source?.message, ...(source?.warnings ?? [])].join('. ')];
}

function endOfRevert(observation: Observation, { metadata }: Operation): Ending {
  const { upgrade, beforeUpgrade } = observation.cluster.status;
  if (upgrade?.operation !== metadata.uid) return beforeUpgrade ? undefined : ['Failed', 'The old volumes are gone'];
  if (upgrade.stage !== 'ending') return undefined;
  const { version } = upgrade.from;
  return primaryOf(observation)
    ? ['Succeeded', `The cluster is on PostgreSQL ${version} again. Put version back to ${version}`]
    : ['Failed', `The volumes of PostgreSQL ${version} are in place, but no primary serves yet`];
}

/** Why the lifecycle is Stalled, if it is. */
function blockerOf(context: Context): string | undefined {
  const [{ overdue }, problems] = [context, problemsIn(context, ['lifecycle'])];
  const found = [...problems, watchProgress(context, problems[0]).problem].find((problem) => problem?.stalled);
  return found?.reason ?? (overdue && `${overdue.reason}. ${overdue.waitedFor}`);
}

function endOf(context: Context, operation: Operation): Ending {
  const { observation } = context;
  if (operation.status?.clusterUID !== observation.cluster.uid)
    return ['Failed', 'The cluster that it began on was deleted'];
  if (operation.spec.type === 'Restore') return endOfRestore(observation, operation);
  if (operation.spec.type === 'RevertUpgrade') return endOfRevert(observation, operation);
  const isMove = operation.spec.type === 'Switchover' || operation.spec.type === 'Failover';
  const end = (isMove ? endOfMove : endOfReplacement)(observation, operation);
  if (end || observation.cluster.status.switchover || operation.spec.type === 'Failover') return end;
  // Whatever is stuck must not hold up the queue. At first, though, the lifecycle still speaks of what came before.
  const isOwn =
    observation.now - Date.parse(operation.status.startedAt ?? '') > TAKE_UP_MS && !(isMove && primaryOf(observation));
  const blocker = blockerOf(context);
  if (isOwn && blocker) return ['Failed', blocker];
  const failover = observation.operations.find(({ spec }) => spec.type === 'Failover');
  return failover && !lockHolder(observation)
    ? ['Failed', `There is no primary, so it gives way to ${failover.metadata.name}`]
    : undefined;
}

function advance(context: Context, operation: Operation): Decision<WriteOperation>[] {
  const { observation, decisions } = context;
  const { cluster, pause } = observation;
  if (operation.status?.phase === 'Running') {
    const end = endOf(context, operation);
    return end
      ? [finishRun(observation, operation, ...end)]
      : updateMessage(operation, 'Running', decisions.lifecycle?.reason ?? operation.status.message ?? '');
  }
  if (pause) return updateMessage(operation, 'Pending', 'The cluster is paused');
  if (observation.invalid)
    return updateMessage(operation, 'Pending', `The cluster's spec must be mended first: ${observation.invalid}`);
  if (!cluster.status.dataID) return updateMessage(operation, 'Pending', 'The cluster is still being made');
  if (cluster.status.switchover) return updateMessage(operation, 'Pending', 'A switchover is under way');
  if (cluster.status.restore) return updateMessage(operation, 'Pending', 'A restore is under way');
  if (isCuttingOver(cluster.status)) return updateMessage(operation, 'Pending', 'An upgrade is under way');
  const admitted = admitOperation(observation, operation.spec);
  if (typeof admitted !== 'string') return [beginRun(observation, operation, admitted)];
  return awaitsEffects(observation, operation)
    ? updateMessage(operation, 'Pending', 'Waiting for the end of what a deleted operation began')
    : [finishRun(observation, operation, 'Failed', `Refused: ${admitted}`)];
}

/** The one before it was deleted in the middle of its work, and a member is still down or being rebuilt for that. */
function awaitsEffects(observation: Observation, { status }: Operation): boolean {
  const { cluster, instances, endedOperations } = observation;
  const wasDeleted =
    !!status?.queuedBehind && endedOperations.every(({ metadata }) => metadata.uid !== status.queuedBehind);
  const isStalled = cluster.status.conditions?.some(({ type, status }) => type === 'Stalled' && status === 'True');
  return wasDeleted && !isStalled && instances.some((each) => !isHealthy(observation, each) || each.volume?.rebuilding);
}

function queueBehind({ metadata }: Operation, operation: Operation): Decision<WriteOperation>[] {
  const changes = { phase: 'Pending', message: `Waiting for ${metadata.name}`, queuedBehind: metadata.uid } as const;
  return operation.status?.queuedBehind === metadata.uid ? [] : [updateRun(operation, changes)];
}

/** This only admits and concludes. The lifecycle does the work, for which a running operation is one more need. */
export const operations: Rule<WriteOperation> = ({ operations: [first, ...rest] }, context) =>
  first && [...advance(context, first), ...rest.flatMap((operation) => queueBehind(first, operation))];
