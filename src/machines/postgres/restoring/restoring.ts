import type { Command } from '../../../actors/common/actor.ts';
import type { EnsureResource } from '../../../actors/common/ensure-resource.ts';
import type { RemoveResource } from '../../../actors/common/remove-resource.ts';
import type { StopInstance } from '../../../actors/common/stop-instance.ts';
import type { SetGate } from '../../../actors/postgres/patroni/set-gate.ts';
import type { Restore } from '../../../actors/postgres/restoring/restore.ts';
import type { WriteStatus } from '../../../actors/postgres/write-status.ts';
import type { Notice } from '../../../api/common/events.ts';
import type { RestoreStatus } from '../../../api/postgres/backup-status.ts';
import type { ClusterStatus } from '../../../api/postgres/cluster-status.ts';
import { generationOf, names } from '../../../api/postgres/names.ts';
import type { Operation } from '../../../api/postgres/operation.ts';
import { timelineOf } from '../../../observe/postgres/lsn.ts';
import type { Observation } from '../../../observe/postgres/observation.ts';
import type { RuleResult, Verdict } from '../../cluster/types.ts';
import { announce } from '../../common/decisions.ts';
import { isPromotable, writerOf } from '../members/health.ts';
import { stopAll } from '../members/stopping.ts';
import { runningOperation } from '../operations/run-status.ts';
import { newDataID } from '../status/data-id.ts';
import { writeStatus } from '../status/write-status.ts';
import { follow, taskOn, type Topic } from '../tasks/polling.ts';
import { clearAway, provide, scratchClaim, scratchFailure, scratchObjects } from '../tasks/scratch.ts';
import type { Rule, Situation } from '../types.ts';
import { arrivalOf } from './from-source.ts';

// A restore in place, up to where it can still be given up. `swapping.ts` has the rest.

export function enter(
  restore: RestoreStatus,
  stage: RestoreStatus['stage'],
  reason: string,
  more: ClusterStatus = {},
  notices: Notice[] = [],
): Verdict<WriteStatus> {
  return writeStatus(reason, { ...more, restore: { ...restore, stage } }, notices);
}

const giveUp = (restore: RestoreStatus, failure: string): Verdict<WriteStatus> =>
  enter({ ...restore, failure: `${failure}. The data is as it was` }, 'ending', failure);

const topicOf = ({ operation }: RestoreStatus): Topic => ({ key: 'restore', of: operation });

function operationOf(observation: Observation, restore: RestoreStatus): Operation | undefined {
  const running = runningOperation(observation);
  return running?.metadata.uid === restore.operation ? running : undefined;
}

export const beginRestore: Rule<WriteStatus> = (observation) => {
  const { instances, children } = observation;
  const operation = runningOperation(observation);
  const [first] = instances
    .filter((instance) => instance.wanted && isPromotable(instance))
    // A pod on a dead node would keep its name for ever.
    .sort((a, b) => Number(!!a.process && !a.process.ready) - Number(!!b.process && !b.process.ready));
  if (!operation || !first) return undefined;
  const claims = children.filter(({ kind }) => kind === 'PersistentVolumeClaim');
  const generation = Math.max(1, ...claims.map(({ metadata }) => generationOf(metadata.name))) + 1;
  const reason = `Restoring onto a new volume for ${first.name}, as the operation ${operation.metadata.name} asks`;
  const restore = { operation: operation.metadata.uid, instance: first.name, generation, stage: 'filling' } as const;
  return enter(restore, 'filling', reason, {}, announce('Restore', reason));
};

/** A timeline that this cluster's archives know must not be started a second time. */
function usedTimeline({ instances, cluster }: Observation): number {
  return Math.max(
    0,
    ...instances.map(({ process }) => process?.member?.timeline ?? 0),
    ...(cluster.status.repositories ?? []).map(({ lastArchivedWAL = '0' }) => timelineOf(lastArchivedWAL)),
  );
}

function work(
  situation: Situation,
  restore: RestoreStatus,
  proceed: boolean,
): Verdict<EnsureResource | RemoveResource | Restore | WriteStatus>[] {
  const { observation } = situation;
  const [operation, task] = [operationOf(observation, restore), taskOn(observation, topicOf(restore))];
  if (!operation) return [giveUp(restore, 'Its operation was deleted')];
  const failure = task.phase === 'failed' ? task.message : scratchFailure(situation, 'lifecycle', 'restore');
  if (failure) return [giveUp(restore, failure)];
  const scratch = { purpose: 'restore', of: restore.operation } as const;
  const claim = scratchClaim(
    observation,
    names.volume(restore.instance, restore.generation),
    restore.instance,
    scratch,
  );
  const missing = provide(observation, scratch, claim);
  if (missing.length > 0) return missing;
  const question = {
    type: 'Restore',
    instance: names.scratch(observation.cluster.name, 'restore'),
    task: restore.operation,
    origin: { restore: operation.spec.restore ?? { backup: 'latest' } },
    inPlace: proceed
      ? { stopped: { timeline: restore.timeline, wasServing: restore.wasServing, lsn: observation.store.leaderLSN } }
      : { primary: writerOf(observation)?.name },
  } as const;
  return [follow(observation, topicOf(restore), question, proceed ? 'Finishing the restore' : 'Filling a new volume')];
}

/** A rule for a stage of the restore that status records. */
export function during<C extends Command>(
  rule: (restore: RestoreStatus, observation: Observation, situation: Situation) => RuleResult<C>,
): Rule<C> {
  return (observation, situation) => {
    const { restore } = observation.cluster.status;
    return restore && rule(restore, observation, situation);
  };
}

export const fillVolume = during<EnsureResource | RemoveResource | Restore | WriteStatus>(
  (restore, observation, situation) =>
    taskOn(observation, topicOf(restore)).phase === 'holding' && operationOf(observation, restore)
      ? enter(
          { ...restore, timeline: usedTimeline(observation), wasServing: !!writerOf(observation) },
          'stopping',
          'The new volume is filled, and the target is reached',
        )
      : work(situation, restore, false),
);

export const stopMembers = during<SetGate | StopInstance | WriteStatus>((restore, observation) => {
  if (!operationOf(observation, restore)) return giveUp(restore, 'Its operation was deleted');
  const left = stopAll(observation, 'for the restore');
  return left.length > 0 ? left : enter(restore, 'finishing', 'Every instance has stopped');
});

export const finishRestore = during<EnsureResource | RemoveResource | Restore | SetGate | StopInstance | WriteStatus>(
  (restore, observation, situation) => {
    const [operation, task] = [operationOf(observation, restore), taskOn(observation, topicOf(restore))];
    const left = operation ? stopAll(observation, 'for the restore') : [];
    if (left.length > 0) return left;
    const systemID = task.result?.systemID;
    if (!operation || !systemID) return work(situation, restore, true);
    const [source, notices] = arrivalOf(task, operation.status?.startedAt ?? '', observation.now);
    const changes = { source, systemID, dataID: newDataID(systemID, restore.operation) };
    return enter(restore, 'swapping', task.message, changes, notices);
  },
);

export const endRestore = during<RemoveResource | WriteStatus>((restore, observation) => {
  const removals = clearAway(observation, scratchObjects(observation, 'restore'), 'the restore was given up');
  if (removals.some(({ command }) => command)) return removals;
  if (operationOf(observation, restore)) return { reason: 'Ending the restore' };
  return writeStatus('The restore has ended', { restore: undefined });
});
