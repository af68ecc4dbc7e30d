import { Argument, type Command, Option } from 'commander';
import { z } from 'zod';
import type { CommonResource } from '../api/common/cluster.ts';
import { asMade } from '../api/common/run.ts';
import { BACKUP_TYPES } from '../api/postgres/backup-spec.ts';
import { describeStrayTimeline, type RepositoryStatus } from '../api/postgres/backup-status.ts';
import type { ClusterResource } from '../api/postgres/cluster.ts';
import { foundBackup } from '../api/postgres/contract/backups.ts';
import type { RedisBackup } from '../api/redis/backup.ts';
import type { FailoverStatus } from '../api/redis/failover.ts';
import { REDIS } from '../api/redis/names.ts';
import { engineFor } from '../engines/engines.ts';
import { listObjects } from '../kube/read.ts';
import type { Executor } from '../lib/executor.ts';
import { describeBytes } from '../lib/quantity.ts';
import { MINUTE } from '../lib/time.ts';
import { storedBackupOf } from '../observe/postgres/task.ts';
import { type WaitOptions, withWaiting } from './follow.ts';
import { request } from './request.ts';
import { kubeCommand, type KubeOptions, outputOption, Session } from './session.ts';
import { table } from './terminal.ts';
import { withRuntime } from './with-runtime.ts';

async function backUp(
  named: string,
  options: KubeOptions & WaitOptions & { type: string; repository?: string },
): Promise<void> {
  const session = new Session(options);
  const { kind, metadata } = await session.anyCluster(named);
  await request(
    session,
    engineFor(kind).names.runKinds[1],
    { cluster: metadata.name, type: options.type, repository: options.repository },
    options,
  );
}

function describeRepository(repository: RepositoryStatus): string {
  const { name, problem, recoverableFrom, recoverableTo, gaps = [], backups = [], backupCount = 0 } = repository;
  const rows = backups.map(({ id, type, finishedAt, sizeBytes, storedBytes, walFrom = '-', walTo = '-' }) => [
    id,
    type,
    finishedAt,
    describeBytes(sizeBytes),
    describeBytes(storedBytes),
    walFrom,
    walTo,
  ]);
  return [
    recoverableFrom
      ? `${name}: can restore from ${recoverableFrom} to ${recoverableTo ?? recoverableFrom}`
      : `${name}: no moment can be restored yet`,
    problem && `WAL does not reach it. ${problem.message}`,
    ...gaps.map(({ from = 'an unknown time', to = 'now' }) => `A gap in recovery from ${from} to ${to}`),
    ...(repository.strayTimelines ?? []).map((timeline) => describeStrayTimeline(name, timeline)),
    rows.length > 0 && table([['ID', 'TYPE', 'FINISHED', 'SIZE', 'STORED', 'FIRST WAL', 'LAST WAL'], ...rows]),
    backupCount > rows.length && `--all also lists the ${backupCount - rows.length} older ones`,
  ]
    .filter(Boolean)
    .join('\n');
}

async function withEveryBackup(
  run: Executor,
  primary: string,
  repository: RepositoryStatus,
): Promise<RepositoryStatus> {
  const output = await run(primary, ['howdah-pgbackrest', 'list', repository.name]);
  const backups = z.array(foundBackup).parse(JSON.parse(output)).map(storedBackupOf);
  return { ...repository, backups, backupCount: backups.length };
}

async function listOfGroup(session: Session, { metadata: { name }, status }: CommonResource): Promise<void> {
  const all = (await listObjects(session.connection, 'RedisBackup', session.namespace)) as RedisBackup[];
  const backups = all
    .toSorted(asMade)
    .flatMap(({ metadata, spec, status: { backup, repository, finishedAt = '' } = {} }) =>
      backup && spec.cluster === name
        ? { ...backup, name: metadata.name, repository: String(repository?.name), finishedAt }
        : [],
    );
  const rows = backups.map((each) => [
    each.id,
    each.name,
    each.repository,
    each.finishedAt,
    describeBytes(each.sizeBytes),
    describeBytes(each.storedBytes),
  ]);
  const { lastDrill } = (status ?? {}) as FailoverStatus;
  const parts = [
    rows.length > 0
      ? table([['ID', 'NAME', 'REPOSITORY', 'FINISHED', 'SIZE', 'STORED'], ...rows])
      : `${name} has no RedisBackup that has succeeded`,
    ...(lastDrill
      ? [`The last drill ${lastDrill.phase.toLowerCase()} at ${lastDrill.finishedAt}: ${lastDrill.message}`]
      : []),
  ];
  session.print({ backups, lastDrill }, parts.join('\n\n'));
}

async function list(cluster: string, options: KubeOptions & { all?: boolean }): Promise<void> {
  const session = new Session(options);
  const resource: ClusterResource = await session.anyCluster(cluster);
  if (resource.kind === REDIS.kind) {
    if (options.all)
      throw new Error("--all is for PostgreSQL. `restic snapshots` lists all that a group's repository holds");
    return listOfGroup(session, resource);
  }
  const { repositories: known = [], primary, lastDrill } = resource.status ?? {};
  if (options.all && !primary) throw new Error(`--all asks the primary, and ${cluster} has none`);
  const repositories =
    options.all && primary
      ? await withRuntime(session, resource, (runtime) =>
          Promise.all(
            known.map((each) => withEveryBackup(runtime.executor(AbortSignal.timeout(MINUTE)), primary, each)),
          ),
        )
      : known;
  const drill = lastDrill
    ? [
        `The last drill ${lastDrill.phase.toLowerCase()} at ${lastDrill.finishedAt}, in ${lastDrill.durationSeconds} s: ${lastDrill.message}`,
      ]
    : [];
  const text = [...repositories.map(describeRepository), ...drill].join('\n\n');
  session.print({ repositories, lastDrill }, text || `${cluster} has no repository that has been set up`);
}

export function backupCommands(): Command[] {
  const cluster = new Argument('<cluster>');
  return [
    withWaiting(kubeCommand('backup', 'take a backup now'))
      .addArgument(cluster)
      .addOption(new Option('--type <type>', 'what kind').choices(BACKUP_TYPES).default('full'))
      .option('--repository <name>', 'default: the first')
      .addOption(outputOption())
      .action(backUp),
    kubeCommand('backups', 'list the backups, and the times that can be restored')
      .addArgument(cluster)
      .option('--all', 'read the repositories, for more than status lists')
      .addOption(outputOption())
      .action(list),
  ];
}
