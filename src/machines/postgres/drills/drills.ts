import type { EnsureResource } from '../../../actors/common/ensure-resource.ts';
import type { RemoveResource } from '../../../actors/common/remove-resource.ts';
import type { Drill } from '../../../actors/postgres/restoring/drill.ts';
import type { WriteOperation } from '../../../actors/postgres/write-run.ts';
import type { WriteStatus } from '../../../actors/postgres/write-status.ts';
import { isRunning, queueOf } from '../../../api/common/run.ts';
import { names } from '../../../api/postgres/names.ts';
import type { Operation } from '../../../api/postgres/operation.ts';
import { SECOND, timestamp } from '../../../lib/time.ts';
import type { Observation } from '../../../observe/postgres/observation.ts';
import type { Decision } from '../../cluster/types.ts';
import { templateRefusal } from '../admission/admission.ts';
import { dataIDRefusal } from '../operations/admission.ts';
import { beginRun, finishRun, heldByPause, updateMessage } from '../operations/run-status.ts';
import { writeStatus } from '../status/write-status.ts';
import { pollTask, lastTaskState } from '../tasks/polling.ts';
import { removeAndWait, ensureScratchPod, scratchClaim, scratchFailure, scratchObjects } from '../tasks/scratch.ts';
import type { Rule, Context } from '../types.ts';

const tidy = (observation: Observation): Decision<RemoveResource>[] =>
  removeAndWait(observation, scratchObjects(observation, 'drill'), 'the drill is over');

export const admitDrill: Rule<RemoveResource | WriteOperation> = (observation) => {
  const [next] = queueOf(observation.drills);
  if (!next) return tidy(observation);
  const { status } = observation.cluster;
  if (!status.dataID) return updateMessage(next, 'Pending', 'The cluster is still being made');
  const refusal = dataIDRefusal(observation, next.spec) ?? templateRefusal(observation)?.reason;
  if (refusal) return finishRun(observation, next, 'Failed', `Refused: ${refusal}`);
  // One that is running may end by removing what the drill would read.
  const first = status.lastBackupAt ? observation.backups.find(isRunning) : queueOf(observation.backups)[0];
  return first
    ? updateMessage(next, 'Pending', `Waiting for the backup ${first.metadata.name}`)
    : beginRun(observation, next);
};

/** The result is put in the cluster's status first, so that it outlives the pod. */
function record(
  { now }: Observation,
  { metadata, status }: Operation,
  phase: 'Succeeded' | 'Failed',
  message: string,
): Decision<WriteStatus>[] {
  const durationSeconds = Math.round((now - Date.parse(status?.startedAt ?? '')) / SECOND);
  const lastDrill = { operation: metadata.uid, phase, message, finishedAt: timestamp(now), durationSeconds };
  return [writeStatus(`The drill ${metadata.name} has ended`, { lastDrill })];
}

function advance(
  context: Context,
  drill: Operation,
): Decision<Drill | EnsureResource | RemoveResource | WriteOperation | WriteStatus>[] {
  const { observation } = context;
  const { cluster } = observation;
  const { metadata, spec } = drill;
  const { lastDrill } = cluster.status;
  if (lastDrill?.operation === metadata.uid) {
    const { phase, message, durationSeconds } = lastDrill;
    const left = tidy(observation);
    return left.length > 0 ? left : [finishRun(observation, drill, phase, message, { durationSeconds })];
  }
  const poll = { key: 'drill', version: metadata.uid };
  const task = lastTaskState(observation, poll);
  if (task.phase === 'succeeded') return record(observation, drill, 'Succeeded', task.message);
  const failure = task.phase === 'failed' ? task.message : scratchFailure(context, 'drills', 'drill');
  if (failure) return record(observation, drill, 'Failed', failure);

  const [name, scratch] = [names.scratch(cluster.name, 'drill'), { purpose: 'drill', of: metadata.uid } as const];
  const { restore = { backup: 'latest' }, query, database } = spec;
  const command = { type: 'Drill', instance: name, task: metadata.uid, restore, query, database } as const;
  const missing = ensureScratchPod(observation, scratch, scratchClaim(observation, name, name, scratch));
  const next = missing[0] ?? pollTask(observation, poll, command, 'Drilling');
  return [...updateMessage(drill, 'Running', next.reason), ...(missing.length > 0 ? missing : [next])];
}

/** A drill touches no member, so it waits only for other drills, and for a backup that is running. */
export const runDrill: Rule<Drill | EnsureResource | RemoveResource | WriteOperation | WriteStatus> = (
  { drills },
  context,
) => {
  const [first, ...rest] = queueOf(drills);
  if (!first || !isRunning(first)) return undefined;
  return [
    ...rest.flatMap((drill) => updateMessage(drill, 'Pending', `Waiting for ${first.metadata.name}`)),
    ...advance(context, first),
  ];
};

export const drillsHeld: Rule<WriteOperation> = ({ drills }) => heldByPause(queueOf(drills));
