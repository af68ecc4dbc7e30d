import type { EnsureResource } from '../../../actors/common/ensure-resource.ts';
import type { RemoveResource } from '../../../actors/common/remove-resource.ts';
import type { WriteOperation } from '../../../actors/common/write-run.ts';
import type { WriteStatus } from '../../../actors/common/write-status.ts';
import type { Drill } from '../../../actors/postgres/restoring/drill.ts';
import type { CopyPrograms } from '../../../actors/postgres/upgrading/copy-programs.ts';
import type { UpgradeCopy } from '../../../actors/postgres/upgrading/upgrade-copy.ts';
import { isRunning, queueOf } from '../../../api/common/run.ts';
import type { ClusterStatus } from '../../../api/postgres/cluster-status.ts';
import { names } from '../../../api/postgres/names.ts';
import type { Operation } from '../../../api/postgres/operation.ts';
import { onVersion } from '../../../api/postgres/versions.ts';
import { SECOND, timestamp } from '../../../lib/time.ts';
import type { Observation } from '../../../observe/postgres/observation.ts';
import type { Decision } from '../../cluster/types.ts';
import { hasDrillFailed } from '../../common/metrics.ts';
import { dataIDRefusal } from '../../common/operations/admission.ts';
import { beginRun, finishRun, heldByPause, updateMessage, updateRun } from '../../common/operations/run-status.ts';
import { type Poll, pollTask } from '../../common/polling.ts';
import { templateRefusal } from '../admission/admission.ts';
import { imageForBackup } from '../restoring/other-version.ts';
import { writeStatus } from '../status/write-status.ts';
import { ensureScratchPod, removeAndWait, scratchClaim, scratchFailure, scratchObjects } from '../tasks/scratch.ts';
import { lastTaskState } from '../tasks/task-state.ts';
import type { Context, Rule } from '../types.ts';
import { rehearse, resultOfRehearsal } from '../upgrading/rehearsal.ts';
import { targetFor } from '../upgrading/target.ts';
import { queryOf } from './query.ts';

const tidy = (observation: Observation): Decision<RemoveResource>[] =>
  removeAndWait(observation, scratchObjects(observation, 'drill'), 'the drill is over');

export const admitDrill: Rule<RemoveResource | WriteOperation> = (observation) => {
  const [next] = queueOf(observation.drills);
  if (!next) return tidy(observation);
  const { status } = observation.cluster;
  if (!status.dataID) return updateMessage(next, 'Pending', 'The cluster is still being made');
  const refusal = dataIDRefusal(observation, next.spec) ?? templateRefusal(observation)?.reason;
  if (refusal) return finishRun(observation, next, 'Failed', `Refused: ${refusal}`);
  if (next.spec.version) return beginRun(observation, next);
  // One that is running may end by removing what the drill would read.
  const first = status.lastBackupAt ? observation.backups.find(isRunning) : queueOf(observation.backups)[0];
  return first
    ? updateMessage(next, 'Pending', `Waiting for the backup ${first.metadata.name}`)
    : beginRun(observation, next);
};

/** It answers somebody's question, and so may fail though the backups are sound. */
function isOneOff({ query, restore }: Operation['spec']): boolean {
  const { backup = 'latest', backupRef, target = {} } = restore ?? {};
  return !!(query ?? backupRef) || backup !== 'latest' || Object.values(target).some(Boolean);
}

/** The result is put in the cluster's status first, so that it outlives the pod. */
function record(
  { cluster, now }: Observation,
  { metadata, spec, status }: Operation,
  phase: 'Succeeded' | 'Failed',
  result: { message: string; writesStopSeconds?: number },
): Decision<WriteStatus>[] {
  const durationSeconds = Math.round((now - Date.parse(status?.startedAt ?? '')) / SECOND);
  const last = { operation: metadata.uid, phase, ...result, finishedAt: timestamp(now), durationSeconds };
  const drillFailed = isOneOff(spec) ? (hasDrillFailed(cluster.status) ?? false) : phase === 'Failed';
  // A rehearsal says nothing of the backups.
  return [
    writeStatus(
      `The drill ${metadata.name} has ended`,
      spec.version ? { lastRehearsal: last } : { lastDrill: last, drillFailed },
    ),
  ];
}

type Work = CopyPrograms | Drill | EnsureResource | RemoveResource | UpgradeCopy;

function restoreBackup(observation: Observation, { metadata, spec, status }: Operation, poll: Poll): Decision<Work>[] {
  const [{ cluster }, otherVersion] = [observation, status?.otherVersion];
  const [name, scratch] = [names.scratch(cluster.name, 'drill'), { purpose: 'drill', of: metadata.uid } as const];
  const { restore = { backup: 'latest' } } = spec;
  const command = {
    type: 'Drill',
    instance: name,
    task: metadata.uid,
    restore,
    ...queryOf(cluster, spec),
    otherVersion,
  } as const;
  const claim = scratchClaim(observation, name, name, scratch);
  const missing = ensureScratchPod(observation, scratch, claim, onVersion(cluster, otherVersion));
  return missing.length > 0 ? missing : [pollTask(observation, poll, command, 'Drilling')];
}

function advance(context: Context, drill: Operation): Decision<Work | WriteOperation | WriteStatus>[] {
  const { observation } = context;
  const { cluster } = observation;
  const { metadata, spec, status } = drill;
  const last: ClusterStatus['lastRehearsal'] = spec.version ? cluster.status.lastRehearsal : cluster.status.lastDrill;
  if (last?.operation === metadata.uid) {
    const { phase, message, durationSeconds, writesStopSeconds } = last;
    const left = tidy(observation);
    return left.length > 0
      ? left
      : [finishRun(observation, drill, phase, message, { durationSeconds, writesStopSeconds })];
  }
  const poll = { key: 'drill', version: `${metadata.uid} ${status?.otherVersion?.version}` };
  const task = lastTaskState(observation, poll);
  if (task.phase === 'succeeded')
    return record(observation, drill, 'Succeeded', spec.version ? resultOfRehearsal(task) : { message: task.message });
  // Which backup is the latest may have changed since the last attempt.
  const otherVersion = imageForBackup(cluster, task);
  if (otherVersion && otherVersion.version !== (status?.otherVersion ?? cluster.spec).version)
    return [
      updateRun(drill, {
        phase: 'Running',
        message: `The backup is of PostgreSQL ${otherVersion.version}`,
        otherVersion,
      }),
    ];
  const target = spec.version && targetFor(cluster, spec.version, spec.image);
  if (typeof target === 'string') return record(observation, drill, 'Failed', { message: `Refused: ${target}` });
  const failure = task.phase === 'failed' ? task.message : scratchFailure(context, 'drills', 'drill');
  if (failure) return record(observation, drill, 'Failed', { message: failure });
  const work = target ? rehearse(observation, drill, target, poll) : restoreBackup(observation, drill, poll);
  return [...updateMessage(drill, 'Running', work[0]?.reason ?? ''), ...work];
}

/** A drill touches no member, so it waits only for other drills, and for a backup that is running. */
export const runDrill: Rule<Work | WriteOperation | WriteStatus> = ({ drills }, context) => {
  const [first, ...rest] = queueOf(drills);
  if (!first || !isRunning(first)) return undefined;
  return [
    ...rest.flatMap((drill) => updateMessage(drill, 'Pending', `Waiting for ${first.metadata.name}`)),
    ...advance(context, first),
  ];
};

export const drillsHeld: Rule<WriteOperation> = ({ drills }) => heldByPause(queueOf(drills));
