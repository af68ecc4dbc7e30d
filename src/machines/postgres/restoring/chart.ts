import { EnsureResource } from '../../../actors/common/ensure-resource.ts';
import { RemoveResource } from '../../../actors/common/remove-resource.ts';
import { StopInstance } from '../../../actors/common/stop-instance.ts';
import { WriteStatus } from '../../../actors/common/write-status.ts';
import { FinishArchiving } from '../../../actors/postgres/backups/finish-archiving.ts';
import { DropSourceSlots } from '../../../actors/postgres/importing/drop-source-slots.ts';
import { RemoveVolume } from '../../../actors/postgres/members/remove-volume.ts';
import { RestartInstance } from '../../../actors/postgres/members/restart-instance.ts';
import { ResetStore } from '../../../actors/postgres/patroni/reset-store.ts';
import { SetGate } from '../../../actors/postgres/patroni/set-gate.ts';
import { CopyFromHost } from '../../../actors/postgres/restoring/copy-from-host.ts';
import { Restore } from '../../../actors/postgres/restoring/restore.ts';
import type { RestoreStatus } from '../../../api/postgres/backup-status.ts';
import { isClosedForImport } from '../../../api/postgres/import-status.ts';
import { replacesData } from '../../../api/postgres/operation.ts';
import { isCuttingOver } from '../../../api/postgres/upgrade-status.ts';
import { memoize } from '../../../lib/memoize.ts';
import type { Observation } from '../../../observe/postgres/observation.ts';
import { allow, defineStep, type Step } from '../../cluster/define-step.ts';
import { defineGuard, type Guard } from '../../cluster/guard.ts';
import type { Job } from '../../cluster/lifecycle.ts';
import type { StateConfig } from '../../cluster/setup.ts';
import { stepState } from '../../cluster/step-state.ts';
import { STALLED_AFTER_MS } from '../../common/diagnosis/problems.ts';
import { runningOperation } from '../../common/operations/run-status.ts';
import { isAdmitted } from '../admission/admission.ts';
import { finishArchiving } from '../backups/backlog.ts';
import { dropAbandonedCopy, isCopyAbandoned } from '../importing/dropping.ts';
import { awaitImportTask } from '../importing/operations.ts';
import { repairing, repairsWithoutWaits } from '../repairing/chart.ts';
import { renewTokens } from '../repairing/repairs.ts';
import type { Context } from '../types.ts';
import { dueChange, isRebuildUnderWay, isSwitchoverUnderWay } from '../updating/due-change.ts';
import { isSourceRestoreDue, restoreFromSource } from './from-source.ts';
import { beginRestore, endRestore, finishRestore, restoreNewVolume, stopMembers } from './restoring.ts';
import { startRestored, swapVolumes } from './swapping.ts';

/** Status records the stage of a restore in place, so a restarted operator goes on where it was. The others are no part of one. */
type Stage = RestoreStatus['stage'] | 'fromSource' | 'abandoning' | 'following' | 'recording';

/** That may take days, so it gives way to an update or a rebuild. */
function isFollowingSource(observation: Observation): boolean {
  const { cluster, store } = observation;
  const hasData = store.gate.open || store.gate.first || cluster.status.source?.phase === 'Succeeded';
  if (!isClosedForImport(cluster) || !hasData) return false;
  return !dueChange(observation).kind && !isSwitchoverUnderWay(observation) && !isRebuildUnderWay(observation);
}

const stageOf = memoize((observation: Observation): Stage | 'none' => {
  if (!isAdmitted(observation) || isCuttingOver(observation.cluster.status)) return 'none';
  const { restore } = observation.cluster.status;
  if (restore) return restore.stage;
  const operation = runningOperation(observation);
  if (operation && replacesData(operation.spec)) return 'recording';
  if (isCopyAbandoned(observation)) return 'abandoning';
  if (isSourceRestoreDue(observation)) return 'fromSource';
  return isFollowingSource(observation) ? 'following' : 'none';
});

/** Stages that take as long as the data is large have none. */
const deadline = { afterMs: STALLED_AFTER_MS };

/** Each is a step, with the phrase for what leads to it and the stages that may follow it. */
const stages: Record<Stage, Omit<Step, 'region'> & { begins: string; next: Stage[] }> = {
  fromSource: {
    name: 'fromSource',
    begins: 'a new cluster has a source',
    description: "Restores, imports or copies the source onto a new cluster's first volume.",
    rules: [
      allow({ renewTokens }, RestartInstance),
      allow({ restoreFromSource }, WriteStatus, CopyFromHost, Restore, EnsureResource, RestartInstance),
    ],
    next: ['recording', 'following', 'abandoning'],
  },
  abandoning: {
    name: 'abandoningCopy',
    begins: 'the spec no longer names the source that was being copied',
    description: "Stops an import's first copy, and removes what it has made on the source.",
    deadline,
    rules: [allow({ dropAbandonedCopy }, DropSourceSlots, WriteStatus)],
    next: ['fromSource', 'following'],
  },
  following: {
    name: 'followingSource',
    begins: 'an import follows its source',
    description: 'Keeps the members up, and applications out, until the cut-over. The region import does the work.',
    rules: [...repairsWithoutWaits, allow({ awaitImportTask }), ...repairing.rules],
    next: ['recording'],
  },
  recording: {
    name: 'recording',
    begins: 'an operation asks for a restore',
    description: 'Names the new volumes, and records the restore in status.',
    deadline,
    rules: [allow({ beginRestore }, WriteStatus)],
    next: ['filling'],
  },
  filling: {
    name: 'restoringNewVolume',
    begins: 'the restore is recorded',
    description: 'Restores onto a new volume, while the cluster serves.',
    rules: [...repairsWithoutWaits, allow({ restoreNewVolume }, EnsureResource, RemoveResource, Restore, WriteStatus)],
    next: ['stopping', 'ending'],
  },
  stopping: {
    name: 'stoppingMembers',
    begins: 'the target is reached',
    description: 'Stops the members, the primary last.',
    deadline,
    rules: [allow({ finishArchiving }, FinishArchiving), allow({ stopMembers }, SetGate, StopInstance, WriteStatus)],
    next: ['finishing', 'ending'],
  },
  finishing: {
    name: 'finishingRecovery',
    begins: 'every member has stopped',
    description: 'Replays the last WAL, and starts a timeline that no member can.',
    rules: [allow({ finishRestore }, EnsureResource, RemoveResource, SetGate, StopInstance, Restore, WriteStatus)],
    next: ['swapping', 'ending'],
  },
  swapping: {
    name: 'swappingVolumes',
    begins: 'the restored data is whole',
    description: 'Gives every member a new volume. From here there is no way back.',
    deadline,
    rules: [allow({ swapVolumes }, EnsureResource, RemoveResource, StopInstance, ResetStore, WriteStatus)],
    next: ['starting'],
  },
  starting: {
    name: 'startingMembers',
    begins: 'the new volumes are in place',
    description: 'Starts the members, and deletes the old volumes once the restored data serves.',
    deadline,
    rules: [...repairsWithoutWaits, allow({ startRestored }, RemoveVolume, WriteStatus)],
    next: ['ending'],
  },
  ending: {
    name: 'endingRestore',
    begins: 'it has succeeded or failed',
    description: 'Takes the restore out of status. After a failure, the old data starts again.',
    deadline,
    rules: [allow({ endRestore }, RemoveResource, DropSourceSlots, WriteStatus)],
    next: ['recording', 'fromSource', 'following'],
  },
};

function arrowTo(stage: Stage): { guard: Guard; target: string } {
  const { begins, name } = stages[stage];
  return { guard: defineGuard(begins, ({ observation }: Context) => stageOf(observation) === stage), target: name };
}

const stageStates = Object.values(stages).map((stage): [string, StateConfig] => [
  stage.name,
  stepState(defineStep({ ...stage, region: 'lifecycle' }), { always: stage.next.map(arrowTo) }),
]);

export const restoringJob: Job = {
  isWanted: defineGuard('a restore is wanted', ({ observation }: Context) => stageOf(observation) !== 'none'),
  chart: {
    initial: 'choosing',
    states: { choosing: { always: (Object.keys(stages) as Stage[]).map(arrowTo) }, ...Object.fromEntries(stageStates) },
  },
};
