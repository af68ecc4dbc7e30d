import type { Command } from '../../../actors/common/actor.ts';
import type { EnsureResource } from '../../../actors/common/ensure-resource.ts';
import type { RemoveResource } from '../../../actors/common/remove-resource.ts';
import type { StopInstance } from '../../../actors/common/stop-instance.ts';
import type { WriteStatus } from '../../../actors/common/write-status.ts';
import type { DropSourceSlots } from '../../../actors/postgres/importing/drop-source-slots.ts';
import type { SetGate } from '../../../actors/postgres/patroni/set-gate.ts';
import type { Restore } from '../../../actors/postgres/restoring/restore.ts';
import type { KubeEvent } from '../../../api/common/events.ts';
import type { RestoreStatus } from '../../../api/postgres/backup-status.ts';
import type { ClusterStatus } from '../../../api/postgres/cluster-status.ts';
import { copyingStatus, wantedImport } from '../../../api/postgres/import-status.ts';
import { names } from '../../../api/postgres/names.ts';
import type { Operation } from '../../../api/postgres/operation.ts';
import { changeOfVersion, declaredOf, onVersion } from '../../../api/postgres/versions.ts';
import { timelineOf } from '../../../observe/postgres/lsn.ts';
import { type Observation, runsFirstImage } from '../../../observe/postgres/observation.ts';
import type { Origin } from '../../../observe/postgres/task.ts';
import type { Decision, RuleResult } from '../../cluster/types.ts';
import { normalEvent } from '../../common/decisions.ts';
import { isPromotable } from '../../common/members.ts';
import { runningOperation } from '../../common/operations/run-status.ts';
import { type Poll, pollTask } from '../../common/polling.ts';
import { fenceRefusal } from '../fencing/fencing.ts';
import { dropAfterFailedRestart } from '../importing/dropping.ts';
import { lockHolder, writerOf } from '../members/health.ts';
import { stopAll } from '../members/stopping.ts';
import { newDataID } from '../status/data-id.ts';
import { writeStatus } from '../status/write-status.ts';
import {
  ensureScratchPod,
  nextGeneration,
  removeAndWait,
  scratchClaim,
  scratchFailure,
  scratchObjects,
} from '../tasks/scratch.ts';
import { lastTaskState } from '../tasks/task-state.ts';
import type { Context, Rule } from '../types.ts';
import { heldAfterGoingBack } from '../upgrading/finishing.ts';
import { sourceResultOf } from './from-source.ts';
import { imageForBackup } from './other-version.ts';

// A restore in place, up to where it can still be given up. `swapping.ts` has the rest.

export function enterStage(
  restore: RestoreStatus,
  stage: RestoreStatus['stage'],
  reason: string,
  more: ClusterStatus = {},
  events: KubeEvent[] = [],
): Decision<WriteStatus> {
  return writeStatus(reason, { ...more, restore: { ...restore, stage } }, events);
}

const END_IS_UNKNOWN = 'so the archive may lack the last commits. Ask for the restore again';

const giveUp = (restore: RestoreStatus, failure: string): Decision<WriteStatus> =>
  enterStage({ ...restore, failure: `${failure}. The data is as it was` }, 'ending', failure);

const pollOf = ({ operation, otherVersion }: RestoreStatus): Poll => ({
  key: 'restore',
  version: `${operation} ${otherVersion?.version}`,
});

function operationOf(observation: Observation, restore: RestoreStatus): Operation | undefined {
  const running = runningOperation(observation);
  return running?.metadata.uid === restore.operation ? running : undefined;
}

/** A primary goes on without its lock, in failsafe mode. */
const hasWriter = (observation: Observation): boolean =>
  !!writerOf(observation) || observation.instances.some(({ pod }) => pod?.ready && pod.member?.role === 'primary');

const wantsAll = ({ spec }: Operation): boolean => spec.type === 'Restore' && !spec.restore?.target;

export const beginRestore: Rule<WriteStatus> = (observation) => {
  const { instances } = observation;
  const operation = runningOperation(observation);
  const [first] = instances
    .filter((instance) => instance.wanted && isPromotable(instance))
    // A pod on a dead node would keep its name for ever.
    .sort((a, b) => Number(!!a.pod && !a.pod.ready) - Number(!!b.pod && !b.pod.ready));
  if (!operation || !first) return undefined;
  const generation = nextGeneration(observation);
  const reason = `Restoring onto a new volume for ${first.name}, as the operation ${operation.metadata.name} asks`;
  const restore = { operation: operation.metadata.uid, instance: first.name, generation, stage: 'filling' } as const;
  const wasServing = hasWriter(observation);
  return enterStage({ ...restore, wasServing }, 'filling', reason, {}, normalEvent('Restore', reason));
};

/** A timeline that this cluster's archives know must not be started a second time. */
function usedTimeline({ instances, cluster }: Observation): number {
  return Math.max(
    0,
    ...instances.map(({ pod }) => pod?.member?.timeline ?? 0),
    ...(cluster.status.repositories ?? []).map(({ lastArchivedWAL = '0' }) => timelineOf(lastArchivedWAL)),
  );
}

function originOf({ cluster }: Observation, { spec }: Operation): Origin | undefined {
  if (spec.type === 'Restore') return { restore: spec.restore ?? { backup: 'latest' } };
  const wanted = wantedImport(cluster);
  return wanted && { import: wanted };
}

function work(
  context: Context,
  restore: RestoreStatus,
  proceed: boolean,
): Decision<EnsureResource | RemoveResource | Restore | WriteStatus>[] {
  const { observation } = context;
  const [operation, task] = [operationOf(observation, restore), lastTaskState(observation, pollOf(restore))];
  if (!operation) return [giveUp(restore, 'Its operation was deleted')];
  const { cluster } = observation;
  const needed = restore.otherVersion ? undefined : imageForBackup(cluster, task);
  if (needed && needed.version !== cluster.spec.version && needed.version <= declaredOf(cluster).version)
    return [
      enterStage({ ...restore, otherVersion: needed }, restore.stage, `The backup is of PostgreSQL ${needed.version}`),
    ];
  const failure = task.phase === 'failed' ? task.message : scratchFailure(context, 'lifecycle', 'restore');
  if (failure) return [giveUp(restore, failure)];
  const origin = originOf(observation, operation);
  if (!origin) return [giveUp(restore, 'The spec no longer follows a source')];
  const scratch = { purpose: 'restore', of: restore.operation } as const;
  const claim = scratchClaim(
    observation,
    names.volume(restore.instance, restore.generation),
    restore.instance,
    scratch,
  );
  const missing = ensureScratchPod(observation, scratch, claim, onVersion(cluster, restore.otherVersion));
  if (missing.length > 0) return missing;
  const command = {
    type: 'Restore',
    instance: names.scratch(observation.cluster.name, 'restore'),
    task: restore.operation,
    origin,
    otherVersion: restore.otherVersion,
    inPlace: proceed
      ? { stopped: { timeline: restore.timeline, wasServing: restore.wasServing, lsn: observation.store.leaderLSN } }
      : { primary: writerOf(observation)?.name },
  } as const;
  return [pollTask(observation, pollOf(restore), command, proceed ? 'Finishing the restore' : 'Filling a new volume')];
}

/** A rule for a stage of the restore that status records. */
export function duringRestore<C extends Command>(
  rule: (restore: RestoreStatus, observation: Observation, context: Context) => RuleResult<C>,
): Rule<C> {
  return (observation, context) => {
    const { restore } = observation.cluster.status;
    return restore && rule(restore, observation, context);
  };
}

export const restoreNewVolume = duringRestore<EnsureResource | RemoveResource | Restore | WriteStatus>(
  (restore, observation, context) => {
    const operation = operationOf(observation, restore);
    if (!operation || lastTaskState(observation, pollOf(restore)).phase !== 'holding')
      return work(context, restore, false);
    const wasServing = restore.wasServing || hasWriter(observation);
    if (wantsAll(operation) && wasServing && !writerOf(observation))
      return giveUp(restore, `The primary or its lock was lost while the new volume was filled, ${END_IS_UNKNOWN}`);
    const releasesLock = !observation.instances.some(runsFirstImage);
    const filled = { ...restore, timeline: usedTimeline(observation), wasServing, releasesLock };
    return enterStage(filled, 'stopping', 'The new volume is filled, and the target is reached');
  },
);

export const stopMembers = duringRestore<SetGate | StopInstance | WriteStatus>((restore, observation) => {
  const refusal = operationOf(observation, restore) ? fenceRefusal(observation.instances) : 'Its operation was deleted';
  if (refusal) return giveUp(restore, refusal);
  const left = stopAll(observation, 'for the restore');
  return left.length > 0 ? left : enterStage(restore, 'finishing', 'Every instance has stopped');
});

function versionAfter({ cluster }: Observation, { otherVersion }: RestoreStatus): ClusterStatus {
  if (!otherVersion) return {};
  const { version } = declaredOf(cluster);
  const held = heldAfterGoingBack(version, otherVersion.version, 'A backup from before an upgrade was restored');
  return {
    ...changeOfVersion(cluster, otherVersion),
    failedUpgrade: otherVersion.version < version ? held : undefined,
    ...(cluster.status.upgrade?.stage === 'finishing' && { upgrade: undefined }),
  };
}

/**
 * A restore to the end goes by the lock's position to see that the archive has the last commits. Only a primary that
 * stops cleanly and lets go of the lock writes its last position there.
 */
function awaitLastPosition(observation: Observation, restore: RestoreStatus): Decision<WriteStatus> | undefined {
  const { cluster, store } = observation;
  const isKnown = store.leaderLSN && !(store.leader && restore.releasesLock);
  if (!restore.wasServing || cluster.spec.hosts || isKnown) return undefined;
  if (lockHolder(observation)) return { reason: `Waiting for ${store.leader} to record how far it came` };
  return giveUp(restore, `Patroni's record of how far the primary came was lost, ${END_IS_UNKNOWN}`);
}

export const finishRestore = duringRestore<
  EnsureResource | RemoveResource | Restore | SetGate | StopInstance | WriteStatus
>((restore, observation, context) => {
  const [operation, task] = [operationOf(observation, restore), lastTaskState(observation, pollOf(restore))];
  const refusal = fenceRefusal(observation.instances);
  if (refusal) return giveUp(restore, refusal);
  const left = operation ? stopAll(observation, 'for the restore') : [];
  if (left.length > 0) return left;
  const systemID = task.result?.systemID;
  const doubt = operation && !systemID && wantsAll(operation) && awaitLastPosition(observation, restore);
  if (doubt) return doubt;
  if (!operation || !systemID) return work(context, restore, true);
  const [source, events] = sourceResultOf(task, operation.status?.startedAt ?? '', observation.now);
  const changes = {
    source,
    systemID,
    dataID: newDataID(systemID, restore.operation),
    ...versionAfter(observation, restore),
    ...(operation.spec.type === 'RestartImport' && { import: copyingStatus(observation.cluster) }),
  };
  return enterStage(restore, 'swapping', task.message, changes, events);
});

export const endRestore = duringRestore<DropSourceSlots | RemoveResource | WriteStatus>(
  (restore, observation, context) => {
    const removals = removeAndWait(observation, scratchObjects(observation, 'restore'), 'the restore was given up');
    if (removals.some(({ command }) => command)) return removals;
    if (operationOf(observation, restore)) return { reason: 'Ending the restore' };
    return dropAfterFailedRestart(observation, context) ?? writeStatus('The restore has ended', { restore: undefined });
  },
);
