import { referenceTo } from '../api/objects.ts';
import { isFinished, type Operation } from '../api/operation.ts';
import { millisecondsOf, SECOND, timestamp } from '../api/time.ts';
import { Client } from '../kube/client.ts';
import { messageOf } from '../kube/connection.ts';
import type { Shared } from './shared.ts';

export const SWEEP_EVERY_MS = 5 * SECOND;
/** An operation and its cluster may be applied together, in either order. */
const GRACE_MS = 10 * SECOND;

async function sweep(operation: Operation, hasCluster: boolean, kube: Client, { settings }: Shared): Promise<void> {
  const { spec, status, metadata } = operation;
  const age = (since = ''): number => Date.now() - Date.parse(since);
  if (isFinished(operation)) {
    if (age(status?.finishedAt) > millisecondsOf(settings.keepFinishedOperations))
      await kube.remove(referenceTo(operation));
    return;
  }
  if (hasCluster || age(metadata.creationTimestamp) < GRACE_MS) return;
  if (await kube.get({ kind: 'PostgresCluster', namespace: metadata.namespace, name: spec.cluster })) return;
  const message = `Refused: there is no cluster ${spec.cluster} in the namespace ${metadata.namespace}`;
  await kube.patchStatus(referenceTo(operation), { phase: 'Failed', message, finishedAt: timestamp(Date.now()) });
  await kube.postEvent(operation, { type: 'Warning', reason: 'OperationFailed', message });
}

/** What no cluster's machine can do: fails operations that have no cluster, and deletes those that ended long ago. */
export async function sweepOperations(shared: Shared): Promise<void> {
  const { cache, connection, hooks, log } = shared;
  const kube = new Client(connection, hooks, new AbortController().signal);
  for (const key of cache.clusterKeys()) {
    for (const operation of cache.objectsOf(key).filter(({ kind }) => kind === 'PostgresOperation') as Operation[]) {
      await sweep(operation, !!cache.cluster(key), kube, shared).catch((error: unknown) =>
        log.warn(
          { cluster: key, operation: operation.metadata.name, error: messageOf(error) },
          'Could not tidy up an operation',
        ),
      );
    }
  }
}
