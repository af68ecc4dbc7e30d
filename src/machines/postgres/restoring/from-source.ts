import type { CopyFromHost } from '../../../actors/postgres/restoring/copy-from-host.ts';
import type { Restore } from '../../../actors/postgres/restoring/restore.ts';
import type { WriteStatus } from '../../../actors/postgres/write-status.ts';
import type { Notice } from '../../../api/common/events.ts';
import type { SourceStatus } from '../../../api/postgres/backup-status.ts';
import type { TaskState } from '../../../api/postgres/contract/tasks.ts';
import type { SSHSource } from '../../../api/postgres/source-spec.ts';
import { digest } from '../../../lib/digest.ts';
import { MINUTE, SECOND, timestamp } from '../../../lib/time.ts';
import type { Instance, Observation } from '../../../observe/postgres/observation.ts';
import type { Origin } from '../../../observe/postgres/task.ts';
import type { Verdict } from '../../cluster/types.ts';
import { announce, warn } from '../../common/decisions.ts';
import { explain } from '../members/diagnosis.ts';
import { instanceNamed } from '../members/health.ts';
import { founderOf } from '../repairing/first-start.ts';
import { writeStatus } from '../status/write-status.ts';
import { follow, taskOn } from '../tasks/polling.ts';
import type { Rule } from '../types.ts';

// A new cluster's first volume is filled by a task in its own pod, which waits at the gate meanwhile.

const LEAST_REST_MS = 20 * SECOND;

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
function isResting(observation: Observation): boolean {
  const { startedAt = '', finishedAt = '' } = attemptOf(observation) ?? {};
  const rest = Math.min(Math.max(4 * (Date.parse(finishedAt) - Date.parse(startedAt)), LEAST_REST_MS), 60 * MINUTE);
  return observation.now < Date.parse(finishedAt) + rest;
}

function filling(observation: Observation): Instance | undefined {
  const attempt = attemptOf(observation);
  const instance = attempt?.phase === 'Running' ? instanceNamed(observation, attempt.instance) : undefined;
  return instance?.wanted ? instance : undefined;
}

export function isSeedDue(observation: Observation): boolean {
  const { gate } = observation.store;
  if (gate.open || gate.first || !originOf(observation)) return false;
  return !!filling(observation) || (!isResting(observation) && !!founderOf(observation));
}

/** What status and Events say of data that has come. */
export function arrivalOf({ message, result }: TaskState, startedAt: string, now: number): [SourceStatus, Notice[]] {
  const { archive, warnings = [] } = result ?? {};
  return [
    { phase: 'Succeeded', message, archive, warnings, startedAt, finishedAt: timestamp(now) },
    [...announce('Restored', message), ...warnings.flatMap((warning) => warn('SourceWarning', warning))],
  ];
}

function failed({ now }: Observation, attempt: SourceStatus, { cause, message }: TaskState): Verdict<WriteStatus> {
  return writeStatus(message, { source: { ...attempt, phase: 'Failed', cause, message, finishedAt: timestamp(now) } });
}

function copy(
  observation: Observation,
  attempt: SourceStatus,
  instance: string,
  source: SSHSource,
): Verdict<CopyFromHost | WriteStatus> {
  const topic = { key: 'source', of: digest(attempt) };
  const task = taskOn(observation, topic);
  if (task.phase === 'failed') return failed(observation, attempt, task);
  if (task.phase === 'succeeded') return writeStatus(task.message, { source: { ...attempt, copied: true } });
  return follow(observation, topic, { type: 'CopyFromHost', instance, source }, `Filling ${instance}`, true);
}

function fill(
  observation: Observation,
  attempt: SourceStatus,
  instance: string,
  origin: Origin,
): Verdict<Restore | WriteStatus> {
  const topic = { key: 'source', of: digest(attempt) };
  const task = taskOn(observation, topic);
  if (task.phase === 'failed') return failed(observation, attempt, task);
  if (task.phase !== 'succeeded')
    return follow(observation, topic, { type: 'Restore', instance, task: topic.of, origin }, `Filling ${instance}`);
  const [arrival, notices] = arrivalOf(task, attempt.startedAt, observation.now);
  return writeStatus(task.message, { source: { ...attempt, ...arrival } }, notices);
}

export const seed: Rule<CopyFromHost | Restore | WriteStatus> = (observation) => {
  const [attempt, instance, origin] = [attemptOf(observation), filling(observation), originOf(observation)];
  if (!attempt || !instance || !origin) {
    const founder = founderOf(observation)?.name;
    const message = `Filling ${founder}`;
    const source = {
      phase: 'Running',
      message,
      instance: founder,
      key: keyOf(observation),
      startedAt: timestamp(observation.now),
    } as const;
    return founder ? writeStatus(message, { source }) : undefined;
  }
  if (!instance.process?.reachable) return explain(observation, [instance]);
  const ssh = attempt.copied ? undefined : observation.cluster.spec.source?.ssh;
  return ssh ? copy(observation, attempt, instance.name, ssh) : fill(observation, attempt, instance.name, origin);
};
