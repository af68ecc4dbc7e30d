import type { RequestRun } from '../../../actors/common/request-run.ts';
import type { WriteBackup } from '../../../actors/common/write-run.ts';
import type { Backup } from '../../../actors/postgres/backups/backup.ts';
import { labels } from '../../../api/common/names.ts';
import { anchored, type OwnRepository } from '../../../api/common/repository.ts';
import { isFinished, isRunning, queueOf } from '../../../api/common/run.ts';
import type { PostgresBackup } from '../../../api/postgres/backup.ts';
import { isStandby } from '../../../api/postgres/cluster.ts';
import { isCuttingOver } from '../../../api/postgres/upgrade-status.ts';
import { runRequest } from '../../../builders/common/run-request.ts';
import { digest } from '../../../lib/digest.ts';
import { MINUTE, timestamp } from '../../../lib/time.ts';
import type { Instance, Observation } from '../../../observe/postgres/observation.ts';
import { storedBackupOf } from '../../../observe/postgres/task.ts';
import type { Decision } from '../../cluster/types.ts';
import { beginRun, finishRun, heldByPause, updateMessage, updateRun } from '../../common/operations/run-status.ts';
import { lastResultOf, pollTask } from '../../common/polling.ts';
import { awaitSettings } from '../configuration/loaded-settings.ts';
import { primaryOf, writerOf } from '../members/health.ts';
import { lastTaskState } from '../tasks/task-state.ts';
import type { Rule } from '../types.ts';
import { areCredentialsCopied, statusOfRepository, surveyPoll } from './archiving.ts';
import { MAX_ATTEMPTS, nextTaker, ongoingTaker } from './taker.ts';

const BASELINE_RETRY_MS = MINUTE;

function repositoryOf({ cluster }: Observation, { spec }: PostgresBackup): OwnRepository | undefined {
  return cluster.spec.backup.repositories.find(({ name }) => name === (spec.repository ?? name));
}

function refusalOf(observation: Observation, backup: PostgresBackup): string | undefined {
  const { cluster } = observation;
  if (isStandby(cluster)) return 'a standby cluster takes no backups until it is promoted';
  if (isRunning(backup) && backup.status?.clusterUID !== cluster.uid) return 'the cluster that it began on was deleted';
  if (repositoryOf(observation, backup)) return undefined;
  const known = cluster.spec.backup.repositories.map(({ name }) => name).join(', ');
  return known
    ? `${cluster.name} has no repository ${backup.spec.repository}. It has ${known}`
    : `${cluster.name} has no backup.repositories`;
}

function whyBackupsWait(observation: Observation, repository: OwnRepository): string | undefined {
  const known = statusOfRepository(observation, repository);
  if (observation.cluster.status.restore) return 'A restore is under way';
  if (isCuttingOver(observation.cluster.status)) return 'An upgrade is under way';
  if (!writerOf(observation) || !primaryOf(observation)) return 'Waiting for a primary';
  if (!known || !areCredentialsCopied(observation)) return `Waiting for the repository ${repository.name} to be set up`;
  return known.problem?.cause === 'AwaitingTakeover' ? known.problem.message : undefined;
}

function take(
  observation: Observation,
  backup: PostgresBackup,
  repository: OwnRepository,
  primary: Instance,
): Decision<Backup | WriteBackup>[] {
  const { cluster } = observation;
  const { spec, metadata, status: { attempt = 1 } = {} } = backup;
  const poll = { key: 'backup', version: digest([metadata.uid, attempt]) };
  const task = lastTaskState(observation, poll);
  if (task.result?.backup) {
    const stored = { backup: storedBackupOf(task.result.backup), repository: anchored(repository, cluster) };
    return [finishRun(observation, backup, 'Succeeded', task.message, stored)];
  }
  const taker = ongoingTaker(observation, backup, primary);
  if (!taker || task.cause === 'Interrupted') {
    const next = nextTaker(observation, backup, primary).name;
    if (attempt >= MAX_ATTEMPTS) return [finishRun(observation, backup, 'Failed', `It was cut short ${attempt} times`)];
    const message = `Trying again on ${next}, since it was cut short`;
    return [updateRun(backup, { phase: 'Running', message, instance: next, attempt: attempt + 1 })];
  }
  if (task.phase === 'failed') return [finishRun(observation, backup, 'Failed', task.message)];
  const { version, instances, resources, storage } = cluster.spec;
  const schedule = metadata.labels?.[labels.schedule];
  const command = {
    type: 'Backup',
    instance: taker.name,
    fromStandby: taker === primary ? undefined : true,
    task: poll.version,
    repository: repository.name,
    backupType: spec.type,
    record: {
      uid: metadata.uid,
      name: metadata.name,
      dataID: cluster.status.dataID,
      schedule,
      shape: { version, instances, resources, storage },
    },
    // After a restore to the wrong moment, the backups before it are the way to the right one.
    expire: !metadata.labels?.[labels.baseline],
    // GitOps makes a cluster's backups again along with it, and knows nothing of their results.
    once:
      Date.parse(metadata.creationTimestamp ?? '') <=
      Date.parse(cluster.status.firstReadyAt ?? timestamp(observation.now)),
  } as const;
  return [
    ...(task.message ? updateMessage(backup, 'Running', task.message) : []),
    pollTask(observation, poll, command, `Taking the ${spec.type} backup ${metadata.name}`),
  ];
}

function advance(
  observation: Observation,
  backup: PostgresBackup,
  ahead?: PostgresBackup,
): Decision<Backup | WriteBackup>[] {
  const [refusal, repository, primary] = [
    refusalOf(observation, backup),
    repositoryOf(observation, backup),
    writerOf(observation),
  ];
  if (refusal || !repository) return [finishRun(observation, backup, 'Failed', `Refused: ${refusal}`)];
  const whyNot = whyBackupsWait(observation, repository);
  if (isRunning(backup))
    return whyNot || !primary
      ? updateMessage(backup, 'Running', whyNot ?? '')
      : take(observation, backup, repository, primary);
  // The primary may not have been told to archive yet.
  const isUnarchived = !statusOfRepository(observation, repository)?.lastArchivedWAL && awaitSettings(observation);
  const wait = whyNot ?? (ahead && `Waiting for ${ahead.metadata.name}`) ?? (isUnarchived || undefined)?.reason;
  return wait
    ? updateMessage(backup, 'Pending', wait)
    : [
        beginRun(observation, backup, {
          instance: primary && nextTaker(observation, backup, primary).name,
          attempt: 1,
        }),
      ];
}

/** One at a time, in order, but one whose repository must wait lets the others by. */
export const backupQueue: Rule<Backup | WriteBackup> = (observation) => {
  const queue = queueOf(observation.backups);
  const next = queue.find((backup) => {
    const repository = repositoryOf(observation, backup);
    return isRunning(backup) || (repository && !whyBackupsWait(observation, repository));
  });
  // The one that runs comes last, since it may wait.
  return queue.toReversed().flatMap((backup) => advance(observation, backup, backup === next ? undefined : next));
};

export const backupsHeld: Rule<WriteBackup> = ({ backups }) => heldByPause(queueOf(backups));

/** WAL is of no use without a full backup before it: at first, after a restore, and after a gap. */
export const baselines: Rule<RequestRun> = (observation) =>
  observation.cluster.spec.backup.repositories.flatMap((repository): Decision<RequestRun>[] => {
    const { cluster, backups, now } = observation;
    const known = statusOfRepository(observation, repository);
    const isFresh = lastResultOf(observation, surveyPoll(observation, repository));
    if (!known?.needsFullBackup || known.problem || !isFresh || whyBackupsWait(observation, repository)) return [];
    const own = backups.filter(
      (backup) => repositoryOf(observation, backup) === repository && backup.spec.type !== 'logical',
    );
    const hasJustFailed = ({ status }: PostgresBackup): boolean =>
      status?.phase === 'Failed' && now - Date.parse(status.finishedAt ?? '') < BASELINE_RETRY_MS;
    if (
      own.some((backup) => !isFinished(backup) || (backup.metadata.labels?.[labels.baseline] && hasJustFailed(backup)))
    )
      return [];
    const name = `${repository.name}.first-${digest([cluster.uid, own.map(({ metadata }) => metadata.uid).sort()]).slice(0, 6)}`;
    const manifest = runRequest(cluster, {
      name,
      type: 'full',
      repository: repository.name,
      labels: { [labels.baseline]: 'true' },
    });
    const reason = `Asking for a full backup, since none in ${repository.name} leads to today's data`;
    return [{ reason, command: { type: 'RequestRun', subject: name, manifest } }];
  });
