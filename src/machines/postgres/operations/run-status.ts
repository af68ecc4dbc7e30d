import type { WriteBackup, WriteOperation } from '../../../actors/postgres/write-run.ts';
import type { KubeEvent } from '../../../api/common/events.ts';
import { referenceTo } from '../../../api/common/objects.ts';
import { isRunning, type Run, sequenceOf } from '../../../api/common/run.ts';
import type { BackupStatus } from '../../../api/postgres/backup.ts';
import type { Operation, OperationStatus } from '../../../api/postgres/operation.ts';
import { timestamp } from '../../../lib/time.ts';
import type { Observation } from '../../../observe/postgres/observation.ts';
import type { Decision } from '../../cluster/types.ts';

// The status of operations and backups.

type Changes = OperationStatus & BackupStatus;

/** The command that writes the status of that kind of run. */
type Write<R extends Run> = Decision<R extends Operation ? WriteOperation : WriteBackup>;

const kindOf = ({ kind }: Run): 'Backup' | 'Operation' => (kind === 'PostgresBackup' ? 'Backup' : 'Operation');

export function updateRun<R extends Run>(run: R, changes: Changes, events: KubeEvent[] = []): Write<R> {
  const { name, resourceVersion } = run.metadata;
  return {
    reason: `The ${kindOf(run).toLowerCase()} ${name} is ${changes.phase}: ${changes.message}`,
    command: {
      type: `Write${kindOf(run)}`,
      subject: `${name} ${resourceVersion}`,
      target: referenceTo(run),
      changes: { sequence: sequenceOf(run), ...changes },
      events,
    },
  } as Write<R>;
}

export function beginRun<R extends Run>({ cluster, now }: Observation, run: R, more: Changes = {}): Write<R> {
  return updateRun(run, {
    ...more,
    phase: 'Running',
    message: 'Started',
    startedAt: timestamp(now),
    clusterUID: cluster.uid,
  });
}

export function finishRun<R extends Run>(
  { now }: Observation,
  run: R,
  phase: 'Succeeded' | 'Failed',
  message: string,
  more: Changes = {},
): Write<R> {
  const event: KubeEvent = {
    type: phase === 'Failed' ? 'Warning' : 'Normal',
    reason: `${kindOf(run)}${phase}`,
    message: `${run.spec.type} ${run.metadata.name}: ${message}`,
  };
  return updateRun(run, { ...more, phase, message, finishedAt: timestamp(now) }, [event]);
}

export function updateMessage<R extends Run>(run: R, phase: 'Pending' | 'Running', message: string): Write<R>[] {
  return run.status?.phase === phase && run.status.message === message ? [] : [updateRun(run, { phase, message })];
}

/** What is running goes on by itself, and is polled again when the pause ends. */
export function heldByPause<R extends Run>(queue: R[]): Write<R>[] {
  return queue
    .filter((run) => !isRunning(run))
    .flatMap((run) => updateMessage(run, 'Pending', 'The cluster is paused'));
}

export function runningOperation({ operations: [first], cluster }: Observation): Operation | undefined {
  return first?.status?.phase === 'Running' && first.status.clusterUID === cluster.uid ? first : undefined;
}
