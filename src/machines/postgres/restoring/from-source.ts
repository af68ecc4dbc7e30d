import type { EnsureResource } from '../../../actors/common/ensure-resource.ts';
import type { WriteStatus } from '../../../actors/common/write-status.ts';
import type { RestartInstance } from '../../../actors/postgres/members/restart-instance.ts';
import type { CopyFromHost } from '../../../actors/postgres/restoring/copy-from-host.ts';
import type { Restore } from '../../../actors/postgres/restoring/restore.ts';
import type { KubeEvent } from '../../../api/common/events.ts';
import type { SourceStatus } from '../../../api/postgres/backup-status.ts';
import type { TaskState } from '../../../api/postgres/contract/tasks.ts';
import { copyingStatus, wantedImport } from '../../../api/postgres/import-status.ts';
import type { SSHSource } from '../../../api/postgres/source-spec.ts';
import { digest } from '../../../lib/digest.ts';
import { MINUTE, SECOND, timestamp } from '../../../lib/time.ts';
import type { Instance, Observation } from '../../../observe/postgres/observation.ts';
import type { Origin } from '../../../observe/postgres/task.ts';
import type { Decision } from '../../cluster/types.ts';
import { normalEvent, warningEvent } from '../../common/decisions.ts';
import { instanceNamed } from '../../common/members.ts';
import { pollTask } from '../../common/polling.ts';
import { explain } from '../members/diagnosis.ts';
import { firstInstanceOf } from '../repairing/first-start.ts';
import { replace } from '../resources/workloads.ts';
import { writeStatus } from '../status/write-status.ts';
import { lastTaskState } from '../tasks/task-state.ts';
import type { Rule } from '../types.ts';
import { lacksSourceVolume } from './source-volume.ts';

// A new cluster's first volume is filled by a task in its own pod, which waits at the gate meanwhile.

const LEAST_BACKOFF_MS = 20 * SECOND;

function originOf({ cluster: { spec } }: Observation): Origin | undefined {
  const { restore, import: dump, ssh } = spec.source ?? {};
  if (spec.standby?.enabled) return { standby: spec.standby };
  if (ssh) return { copied: `${ssh.host}:${ssh.path}` };
  return restore ? { restore } : dump && { import: dump };
}

const keyOf = ({ cluster: { spec } }: Observation): string => digest([spec.source, spec.standby, spec.initdb]);

function attemptOf(observation: Observation): SourceStatus | undefined {
  const { source } = observation.cluster.status;
  return source?.key === keyOf(observation) ? source : undefined;
}

/** What failed is tried again, since its cause may be gone. The longer it took, the later. */
function isBackingOff(observation: Observation): boolean {
  const { startedAt = '', finishedAt = '' } = attemptOf(observation) ?? {};
  const backoff = Math.min(
    Math.max(4 * (Date.parse(finishedAt) - Date.parse(startedAt)), LEAST_BACKOFF_MS),
    60 * MINUTE,
  );
  return observation.now < Date.parse(finishedAt) + backoff;
}

function instanceBeingRestored(observation: Observation): Instance | undefined {
  const attempt = attemptOf(observation);
  const instance = attempt?.phase === 'Running' ? instanceNamed(observation, attempt.instance) : undefined;
  return instance?.wanted ? instance : undefined;
}

export function isSourceRestoreDue(observation: Observation): boolean {
  const { gate } = observation.store;
  if (gate.open || gate.first || !originOf(observation)) return false;
  return !!instanceBeingRestored(observation) || (!isBackingOff(observation) && !!firstInstanceOf(observation));
}

/** What status and Events say of data that has come. */
export function sourceResultOf(
  { message, result }: TaskState,
  startedAt: string,
  now: number,
): [SourceStatus, KubeEvent[]] {
  const { archive, warnings = [] } = result ?? {};
  return [
    { phase: 'Succeeded', message, archive, warnings, startedAt, finishedAt: timestamp(now) },
    [...normalEvent('Restored', message), ...warnings.flatMap((warning) => warningEvent('SourceWarning', warning))],
  ];
}

function failed({ now }: Observation, attempt: SourceStatus, { cause, message }: TaskState): Decision<WriteStatus> {
  return writeStatus(message, { source: { ...attempt, phase: 'Failed', cause, message, finishedAt: timestamp(now) } });
}

function copy(
  observation: Observation,
  attempt: SourceStatus,
  instance: string,
  source: SSHSource,
): Decision<CopyFromHost | WriteStatus> {
  const poll = { key: 'source', version: digest(attempt) };
  const task = lastTaskState(observation, poll);
  if (task.phase === 'failed') return failed(observation, attempt, task);
  if (task.phase === 'succeeded') return writeStatus(task.message, { source: { ...attempt, copied: true } });
  return pollTask(observation, poll, { type: 'CopyFromHost', instance, source }, `Filling ${instance}`, true);
}

function restoreOnto(
  observation: Observation,
  attempt: SourceStatus,
  instance: string,
  origin: Origin,
): Decision<Restore | WriteStatus> {
  const poll = { key: 'source', version: digest(attempt) };
  const task = lastTaskState(observation, poll);
  if (task.phase === 'failed') return failed(observation, attempt, task);
  if (task.phase !== 'succeeded')
    return pollTask(
      observation,
      poll,
      { type: 'Restore', instance, task: poll.version, origin },
      `Filling ${instance}`,
    );
  const [result, events] = sourceResultOf(task, attempt.startedAt, observation.now);
  return writeStatus(task.message, { source: { ...attempt, ...result } }, events);
}

export const restoreFromSource: Rule<CopyFromHost | EnsureResource | RestartInstance | Restore | WriteStatus> = (
  observation,
) => {
  const [attempt, instance, origin] = [
    attemptOf(observation),
    instanceBeingRestored(observation),
    originOf(observation),
  ];
  if (!attempt || !instance || !origin) {
    const firstInstance = firstInstanceOf(observation)?.name;
    const message = `Filling ${firstInstance}`;
    const source = {
      phase: 'Running',
      message,
      instance: firstInstance,
      key: keyOf(observation),
      startedAt: timestamp(observation.now),
    } as const;
    const copying = wantedImport(observation.cluster) && copyingStatus(observation.cluster);
    return firstInstance ? writeStatus(message, { source, import: copying }) : undefined;
  }
  if (!instance.pod?.reachable) return explain(observation, [instance]);
  if (lacksSourceVolume(observation.cluster, instance.name, instance.pod))
    return replace(observation, instance, 'it must mount the repository that it is filled from');
  const ssh = attempt.copied ? undefined : observation.cluster.spec.source?.ssh;
  return ssh
    ? copy(observation, attempt, instance.name, ssh)
    : restoreOnto(observation, attempt, instance.name, origin);
};
