import type { EnsureResource } from '../../../actors/common/ensure-resource.ts';
import type { RemoveResource } from '../../../actors/common/remove-resource.ts';
import type { RequestRun } from '../../../actors/common/request-run.ts';
import type { WriteBackup, WriteOperation } from '../../../actors/common/write-run.ts';
import type { WriteStatus } from '../../../actors/common/write-status.ts';
import type { LoadBackup } from '../../../actors/redis/load-backup.ts';
import type { StartBackup } from '../../../actors/redis/start-backup.ts';
import { labels } from '../../../api/common/names.ts';
import { referenceTo } from '../../../api/common/objects.ts';
import { isRunning, kindOfRun, queueOf } from '../../../api/common/run.ts';
import { redisRestore } from '../../../api/redis/backup-spec.ts';
import type { RedisBackup } from '../../../api/redis/backup.ts';
import type { RedisOperation } from '../../../api/redis/operation.ts';
import { describeNoRepository, nameTagOf, ownRepository, tagsOf, taskPod } from '../../../builders/redis/task-pod.ts';
import type { RedisObservation } from '../../../observe/redis/observation.ts';
import { wantedSource } from '../../../observe/redis/source.ts';
import { taskFor, type TaskPod } from '../../../observe/redis/task-pod.ts';
import type { Decision } from '../../cluster/types.ts';
import { ensure } from '../../common/child-objects.ts';
import { dataIDRefusal } from '../../common/operations/admission.ts';
import { beginRun, finishRun, heldByPause, updateMessage } from '../../common/operations/run-status.ts';
import { pruneScheduled, runSchedules } from '../../common/schedules.ts';
import { isInSync, servingMaster } from '../members/health.ts';
import type { RedisRule } from '../types.ts';
import { isNameFree, progressOfTask } from './tasks.ts';

type Task = RedisBackup | RedisOperation;
type TaskCommand = WriteBackup | WriteOperation | EnsureResource | LoadBackup | StartBackup;

const isBackup = (run: Task): run is RedisBackup => kindOfRun(run) === 'Backup';

export const groupRuns = ({ backups, drills }: RedisObservation): Task[] => [...backups, ...drills];

/** The replicas that are in sync, and the master last. The pod tries one after another. */
function readersOf(observation: RedisObservation): string[] {
  const master = servingMaster(observation);
  const replicas = observation.instances.filter((each) => isInSync(observation, each));
  return master ? [...replicas, master].map(({ name }) => name) : [];
}

function refusalOf(observation: RedisObservation, run: Task): string | undefined {
  const { cluster } = observation;
  if (isRunning(run) && run.status?.clusterUID !== cluster.uid) return 'the group that it began on was deleted';
  if (!isBackup(run)) return dataIDRefusal(observation, run.spec);
  return ownRepository(cluster, run.spec.repository) ? undefined : describeNoRepository(cluster, run.spec.repository);
}

function whyWait(observation: RedisObservation, run: Task): string | undefined {
  if (!observation.cluster.status.dataID || !observation.group) return 'The group is still being made';
  if (!isBackup(run)) return undefined;
  if (wantedSource(observation) ?? observation.group.upstream) return 'The group is copying its keys from elsewhere';
  return readersOf(observation).length > 0 ? undefined : 'Waiting for a master';
}

function start(observation: RedisObservation, run: Task): Decision<TaskCommand>[] {
  const [{ cluster }, { uid, name }] = [observation, run.metadata];
  if (!isNameFree(observation, isBackup(run) ? 'backup' : 'drill')) return [];
  if (!isBackup(run)) {
    const { restore = redisRestore.parse({}) } = run.spec;
    const command = {
      type: 'LoadBackup',
      subject: name,
      of: uid,
      kind: 'drill',
      restore,
      operation: referenceTo(run),
    } as const;
    return [{ reason: `Starting the drill ${name}`, command }];
  }
  const [repository, schedule] = [ownRepository(cluster, run.spec.repository), run.metadata.labels?.[labels.schedule]];
  const keep = cluster.spec.backup.schedules.find((each) => each.name === schedule)?.keep;
  const request = {
    kind: 'backup',
    instances: readersOf(observation),
    run: uid,
    tags: tagsOf(cluster, schedule).concat(nameTagOf(cluster)),
    keep,
  } as const;
  if (!repository) return [];
  const [manifest, claim] = [taskPod(cluster, uid, repository, request), repository.volume?.claimName];
  if (!claim) return ensure(observation, manifest);
  const command = { type: 'StartBackup', subject: name, manifest, backup: referenceTo(run), claim } as const;
  return [{ reason: `Starting the backup ${name}`, command }];
}

function follow(observation: RedisObservation, run: Task, task: TaskPod): Decision<TaskCommand>[] {
  const { result, failure } = task;
  if (failure) return [finishRun(observation, run, 'Failed', failure)];
  if (!result)
    return updateMessage(
      run,
      'Running',
      progressOfTask(task, isBackup(run) ? 'Streaming the keys' : 'Loading the backup').reason,
    );
  if (!isBackup(run)) return [finishRun(observation, run, 'Succeeded', result.message)];
  const stored = { backup: result.backup, repository: ownRepository(observation.cluster, run.spec.repository) };
  return [finishRun(observation, run, 'Succeeded', result.message, stored)];
}

function advance(observation: RedisObservation, run: Task, ahead?: Task): Decision<TaskCommand>[] {
  const [refusal, task] = [refusalOf(observation, run), taskFor(observation, run.metadata.uid)];
  if (refusal) return [finishRun(observation, run, 'Failed', `Refused: ${refusal}`)];
  if (task) return follow(observation, run, task);
  const wait = whyWait(observation, run) ?? (ahead && `Waiting for ${ahead.metadata.name}`);
  if (wait) return updateMessage(run, isRunning(run) ? 'Running' : 'Pending', wait);
  return isRunning(run) ? start(observation, run) : [beginRun(observation, run)];
}

/** One backup or drill at a time, in order, but one that must wait lets the others by. */
export const taskQueue: RedisRule<TaskCommand> = (observation) => {
  const queue = queueOf(groupRuns(observation));
  const next = queue.find((run) => isRunning(run) || !whyWait(observation, run));
  return queue.flatMap((run) => advance(observation, run, run === next ? undefined : next));
};

export const tasksHeld: RedisRule<WriteBackup | WriteOperation> = (observation) =>
  heldByPause(queueOf(groupRuns(observation)));

export const groupSchedules: RedisRule<RequestRun | WriteStatus> = (observation) =>
  runSchedules(observation, observation.cluster.spec.backup.schedules, groupRuns(observation));

export const pruneGroupRuns: RedisRule<RemoveResource> = (observation) =>
  pruneScheduled(observation.cluster.spec.backup.schedules, groupRuns(observation));
