import type { RemoveResource } from '../../../actors/common/remove-resource.ts';
import type { WriteStatus } from '../../../actors/common/write-status.ts';
import type { CutOver } from '../../../actors/redis/cut-over.ts';
import type { LoadBackup } from '../../../actors/redis/load-backup.ts';
import type { KubeEvent } from '../../../api/common/events.ts';
import { referenceTo } from '../../../api/common/objects.ts';
import { describeBackup } from '../../../api/redis/backup-spec.ts';
import type { FailoverStatus } from '../../../api/redis/failover.ts';
import { digest } from '../../../lib/digest.ts';
import { MINUTE } from '../../../lib/time.ts';
import type { RedisInstance, RedisObservation } from '../../../observe/redis/observation.ts';
import { isSourceUndecided, wantedSource } from '../../../observe/redis/source.ts';
import { taskFor } from '../../../observe/redis/task-pod.ts';
import type { Decision } from '../../cluster/types.ts';
import { remove } from '../../common/child-objects.ts';
import { normalEvent, stalled, transientProblem } from '../../common/decisions.ts';
import { runningOperation } from '../../common/operations/run-status.ts';
import { statusChange } from '../../common/status/status-change.ts';
import { isNameFree, progressOfTask } from '../backups/tasks.ts';
import { explainDown, notWorking } from '../members/diagnosis.ts';
import { isWorking, masterOf } from '../members/health.ts';
import { holdsNothing } from '../repairing/first-master.ts';
import type { RedisRule } from '../types.ts';

// A restore loads the backup in a pod of its own, which the master then copies as it would an outside server.

const RETRY_AFTER_MS = MINUTE;

const noteSource: (reason: string, changes: FailoverStatus, events?: KubeEvent[]) => Decision<WriteStatus> =
  statusChange;

const ended = (message: string, more: FailoverStatus = {}, operation?: string): Decision<WriteStatus> =>
  noteSource(message, { source: { phase: 'Ended', operation, message }, ...more }, normalEvent('Source', message));

/** `source` never replaces keys that a volume has, as when the manifest is applied again over kept volumes. */
export const decideOnSource: RedisRule<WriteStatus> = (observation) => {
  const { cluster, instances } = observation;
  if (cluster.status.source?.phase === 'Copying' && !cluster.spec.source)
    return ended('The source was removed from the spec, so the group goes on with the keys that it has');
  if (!isSourceUndecided(observation)) return undefined;
  const holder = instances.find(({ pod }) => pod?.member?.position ?? pod?.member?.role ?? pod?.member?.hasDamagedData);
  if (holder) return ended(`The source is not used, since ${holder.name} has data`);
  const silent = instances.filter((each) => !each.pod?.member && !holdsNothing(observation, each));
  return silent.length > 0 || instances.every(({ pod }) => !pod?.member)
    ? explainDown(observation, silent.length > 0 ? silent : instances)
    : noteSource('The volumes are empty, so the keys come from the source', { source: { phase: 'Copying' } });
};

export const loadSource: RedisRule<LoadBackup | RemoveResource> = (observation) => {
  const { id = '', restore, operation } = wantedSource(observation) ?? {};
  if (!restore) return undefined;
  const [task, doing] = [taskFor(observation, id), `Loading ${describeBackup(restore)}`];
  if (task?.failure && !operation && observation.now - Math.max(task.createdAt, task.readinessSince) > RETRY_AFTER_MS)
    return remove(task.object, 'it has failed, and is tried again');
  if (task?.failure) return stalled('RestoreFailed', `The restore failed: ${task.failure}`);
  if (task) return task.host ? undefined : progressOfTask(task, doing);
  const command = {
    type: 'LoadBackup',
    subject: id,
    of: id,
    kind: 'restore',
    restore,
    operation: operation && referenceTo(operation),
  } as const;
  return { reason: doing, command: isNameFree(observation, 'restore') ? command : undefined };
};

/** One that the spec no longer asks for counts only while it runs. */
export const serversDown = (observation: RedisObservation): RedisInstance[] =>
  observation.instances.filter((each) => (each.wanted || each.pod?.reachable) && !isWorking(observation, each));

/** What is missing before every server has the source's keys. A replica with the former ones must never be promoted. */
export function awaitCopy(observation: RedisObservation): Decision | undefined {
  const [source, master] = [wantedSource(observation), masterOf(observation)];
  if (!source) return undefined;
  const from = source.follow ? `${source.follow.host}:${source.follow.port}` : 'the backup';
  const { id, isCopied, isSyncing, problem } = master?.pod?.member?.upstream ?? {};
  if (id !== source.id)
    return (
      (master ? undefined : explainDown(observation, notWorking(observation))) ?? {
        reason: `Getting ready to copy ${from}`,
      }
    );
  if (problem) return transientProblem('NotFollowing', `${master?.name} cannot copy ${from}: ${problem}`);
  return isCopied
    ? explainDown(observation, serversDown(observation))
    : { reason: `Copying the keys of ${from}`, isLengthy: isSyncing };
}

export const takeOver: RedisRule<WriteStatus | CutOver> = (observation) => {
  const [source, master, operation] = [wantedSource(observation), masterOf(observation), runningOperation(observation)];
  if (!source || !master || awaitCopy(observation)) return undefined;
  if (source.restore)
    return ended(
      `Restored ${describeBackup(source.restore)}`,
      { dataID: digest(source.id) },
      source.operation?.metadata.uid,
    );
  if (operation?.spec.type !== 'Cutover') return undefined;
  const command = {
    type: 'CutOver',
    subject: operation.metadata.uid,
    master: master.name,
    operation: referenceTo(operation),
  } as const;
  return { reason: `Stopping writes on ${source.follow?.host}, and waiting for its last one`, command };
};
