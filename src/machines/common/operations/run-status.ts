import type { WriteBackup, WriteOperation } from '../../../actors/common/write-run.ts';
import type { CommonCluster } from '../../../api/common/cluster.ts';
import type { KubeEvent } from '../../../api/common/events.ts';
import { referenceTo } from '../../../api/common/objects.ts';
import type { CommonOperation } from '../../../api/common/operation.ts';
import { isRunning, kindOfRun, type Run, type RunStatus, sequenceOf } from '../../../api/common/run.ts';
import { timestamp } from '../../../lib/time.ts';
import type { CommonObservation } from '../../../observe/common/observation.ts';
import type { Decision } from '../../cluster/types.ts';
import type { ChangeReason } from '../members.ts';

// The status of operations and backups.

type Changes<R extends Run> = NonNullable<R['status']> | RunStatus;

/** The command that writes the status of that kind of run. */
type Write<R extends Run> = Decision<'from' extends keyof NonNullable<R['status']> ? WriteOperation : WriteBackup>;

export function updateRun<R extends Run>(run: R, changes: Changes<R>, events: KubeEvent[] = []): Write<R> {
  const { name, resourceVersion } = run.metadata;
  return {
    reason: `The ${kindOfRun(run).toLowerCase()} ${name} is ${changes.phase}: ${changes.message}`,
    command: {
      type: `Write${kindOfRun(run)}`,
      subject: `${name} ${resourceVersion}`,
      target: referenceTo(run),
      changes: { sequence: sequenceOf(run), ...changes },
      events,
    },
  } as Write<R>;
}

export function beginRun<R extends Run>({ cluster, now }: CommonObservation, run: R, more: Changes<R> = {}): Write<R> {
  return updateRun(run, {
    ...more,
    phase: 'Running',
    message: 'Started',
    startedAt: timestamp(now),
    clusterUID: cluster.uid,
  });
}

export function finishRun<R extends Run>(
  { now }: CommonObservation,
  run: R,
  phase: 'Succeeded' | 'Failed',
  message: string,
  more: Changes<R> = {},
): Write<R> {
  const event: KubeEvent = {
    type: phase === 'Failed' ? 'Warning' : 'Normal',
    reason: `${kindOfRun(run)}${phase}`,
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

export function runningOperation<Operation extends CommonOperation>({
  operations: [first],
  cluster,
}: {
  operations: Operation[];
  cluster: CommonCluster;
}): Operation | undefined {
  return first?.status?.phase === 'Running' && first.status.clusterUID === cluster.uid ? first : undefined;
}

export function askedFor(observation: CommonObservation, uid?: string): ChangeReason | undefined {
  const operation = runningOperation(observation);
  return uid && operation?.status?.replaces?.includes(uid)
    ? { why: `the operation ${operation.metadata.name} asks for it`, urgent: true }
    : undefined;
}
