import type { Notice } from '../../../actors/postgres/commands.ts';
import { referenceTo } from '../../../api/common/objects.ts';
import { isRunning, type Run, sequenceOf } from '../../../api/common/run.ts';
import type { BackupStatus } from '../../../api/postgres/backup.ts';
import type { Operation, OperationStatus } from '../../../api/postgres/operation.ts';
import { timestamp } from '../../../lib/time.ts';
import type { Observation } from '../../../observe/postgres/observation.ts';
import type { Verdict } from '../../cluster/chart-types.ts';

// The status of operations and backups.

type Changes = OperationStatus & BackupStatus;

const kindOf = ({ kind }: Run): 'Backup' | 'Operation' => (kind === 'PostgresBackup' ? 'Backup' : 'Operation');

export function write(run: Run, changes: Changes, notices: Notice[] = []): Verdict {
  const { name, resourceVersion } = run.metadata;
  return {
    reason: `The ${kindOf(run).toLowerCase()} ${name} is ${changes.phase}: ${changes.message}`,
    command: {
      type: `Write${kindOf(run)}`,
      subject: `${name} ${resourceVersion}`,
      target: referenceTo(run),
      changes: { sequence: sequenceOf(run), ...changes },
      notices,
    },
  };
}

export function begin({ cluster, now }: Observation, run: Run, more: Changes = {}): Verdict {
  return write(run, {
    ...more,
    phase: 'Running',
    message: 'Started',
    startedAt: timestamp(now),
    clusterUID: cluster.uid,
  });
}

export function conclude(
  { now }: Observation,
  run: Run,
  phase: 'Succeeded' | 'Failed',
  message: string,
  more: Changes = {},
): Verdict {
  const notice: Notice = {
    type: phase === 'Failed' ? 'Warning' : 'Normal',
    reason: `${kindOf(run)}${phase}`,
    message: `${run.spec.type} ${run.metadata.name}: ${message}`,
  };
  return write(run, { ...more, phase, message, finishedAt: timestamp(now) }, [notice]);
}

export function say(run: Run, phase: 'Pending' | 'Running', message: string): Verdict[] {
  return run.status?.phase === phase && run.status.message === message ? [] : [write(run, { phase, message })];
}

/** What is running goes on by itself, and is looked at again when the pause ends. */
export function heldByPause(queue: Run[]): Verdict[] {
  return queue.filter((run) => !isRunning(run)).flatMap((run) => say(run, 'Pending', 'The cluster is paused'));
}

export function runningOperation({ operations: [first], cluster }: Observation): Operation | undefined {
  return first?.status?.phase === 'Running' && first.status.clusterUID === cluster.uid ? first : undefined;
}
