import { annotations, labels } from '../api/common/names.ts';
import { referenceTo } from '../api/common/objects.ts';
import { isFinished, isRun, kindOfRun, resultOf, type Run, withEarlierResult } from '../api/common/run.ts';
import { engineFor } from '../engines/engines.ts';
import { Client } from '../kube/client.ts';
import { messageOf } from '../lib/message.ts';
import { millisecondsOf, SECOND, timestamp } from '../lib/time.ts';
import { isOurs, type Shared } from './shared.ts';

export const SWEEP_EVERY_MS = 5 * SECOND;
/** A run and its cluster may be applied together, in either order. */
const GRACE_MS = 10 * SECOND;

const age = (since = ''): number => Date.now() - Date.parse(since);

/** The cache may not have seen it yet. */
async function lacksCluster({ kind, metadata, spec }: Run, isCached: boolean, kube: Client): Promise<boolean> {
  return (
    !isCached &&
    !(await kube.get({ kind: engineFor(kind).names.kind, namespace: metadata.namespace, name: spec.cluster }))
  );
}

async function sweepFinished(run: Run, hasCluster: boolean, kube: Client, { settings }: Shared): Promise<void> {
  const { status = {}, metadata } = run;
  // One that ended under an earlier release.
  if (!metadata.annotations?.[annotations.result]) {
    const marks = { [annotations.result]: resultOf(referenceTo(run), status) };
    await kube.patch(referenceTo(run), { metadata: { annotations: marks } });
  }
  // A backup stands for what it stored, and a schedule keeps its own runs.
  const isKept = kindOfRun(run) === 'Backup' || (hasCluster && metadata.labels?.[labels.schedule]);
  if (isKept || !(age(status.finishedAt) > millisecondsOf(settings.keepFinishedOperations))) return;
  if (hasCluster || (await lacksCluster(run, hasCluster, kube))) await kube.remove(referenceTo(run));
}

async function sweep(run: Run, hasCluster: boolean, kube: Client, shared: Shared): Promise<void> {
  const { spec, metadata } = run;
  if (isFinished(run)) return sweepFinished(run, hasCluster, kube, shared);
  const copy = withEarlierResult(run);
  if (copy !== run) {
    await kube.patchStatus(referenceTo(run), copy.status ?? {});
    return;
  }
  if (age(metadata.creationTimestamp) < GRACE_MS || !(await lacksCluster(run, hasCluster, kube))) return;
  const message = `Refused: there is no cluster ${spec.cluster} in the namespace ${metadata.namespace}`;
  await kube.patchStatus(referenceTo(run), { phase: 'Failed', message, finishedAt: timestamp(Date.now()) });
  await kube.postEvent(run, { type: 'Warning', reason: `${kindOfRun(run)}Failed`, message });
}

/** What no cluster's machine can do: fails runs that have no cluster, and deletes operations that ended long ago. */
export async function sweepRuns(shared: Shared): Promise<void> {
  const { cache, connection, settings, log } = shared;
  const { signal } = new AbortController();
  for (const key of cache.clusterKeys()) {
    const cluster = cache.cluster(key);
    if (cluster && !isOurs(settings, cluster)) continue;
    for (const run of cache.objectsOf(key).filter(isRun)) {
      if (!cache.isCurrent(key)) continue;
      const kube = new Client(connection, shared.hooksFor(key), signal);
      await sweep(run, !!cluster, kube, shared).catch((error: unknown) =>
        log.warn({ cluster: key, name: run.metadata.name, error: messageOf(error) }, `Could not tidy up a ${run.kind}`),
      );
    }
  }
}
