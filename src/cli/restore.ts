import { type Command, Option } from 'commander';
import { describeIssues } from '../api/common/fields.ts';
import { operationRestore, type RestoreSpec, targetRefusal } from '../api/postgres/restore-spec.ts';
import { describeBackup, type RedisRestore, redisRestore } from '../api/redis/backup-spec.ts';
import { REDIS } from '../api/redis/names.ts';
import { engineFor } from '../engines/engines.ts';
import { describeRestore } from '../plan/postgres/backups.ts';
import { type WaitOptions, withWaiting } from './follow.ts';
import { request } from './request.ts';
import { type KubeOptions, kubeCommand, outputOption, Session } from './session.ts';
import { confirm } from './terminal.ts';

type Texts =
  'repository' | 'backup' | 'backupRef' | 'time' | 'lsn' | 'xid' | 'name' | 'timeline' | 'query' | 'database';
type Options = KubeOptions &
  WaitOptions &
  Partial<Record<Texts, string> & Record<'endOfBackup' | 'exclusive' | 'yes', boolean>>;

function restoreOf(options: Options): RestoreSpec {
  const { repository, backup, backupRef, time, lsn, xid, name, endOfBackup, exclusive, timeline } = options;
  const target = { time, lsn, xid, name, endOfBackup, exclusive, timeline };
  const parsed = operationRestore.safeParse({
    repository: repository && { name: repository },
    backup,
    backupRef,
    target,
  });
  const refusal = parsed.success ? targetRefusal(parsed.data.target) : describeIssues(parsed.error);
  if (refusal || !parsed.data) throw new Error(refusal);
  return parsed.data;
}

const FOR_POSTGRES = [
  'time',
  'lsn',
  'xid',
  'name',
  'endOfBackup',
  'exclusive',
  'timeline',
  'query',
  'database',
] as const;

function groupRestoreOf(options: Options): RedisRestore {
  const { repository, backup, backupRef } = options;
  const unfit = FOR_POSTGRES.find((flag) => options[flag] !== undefined);
  if (unfit)
    throw new Error(
      `--${unfit.replace(/[A-Z]/g, '-$&').toLowerCase()} is for PostgreSQL. A Redis backup is restored as it is`,
    );
  const { data, error } = redisRestore.safeParse({ repository: repository && { name: repository }, backup, backupRef });
  if (error) throw new Error(describeIssues(error));
  return data;
}

async function restoreInPlace(named: string, options: Options): Promise<void> {
  const session = new Session(options);
  // Read before asking, so that the answer holds for this data and no later one.
  const {
    kind,
    metadata: { name: cluster },
    status: { dataID } = {},
  } = await session.onlyCluster(named);
  const isGroup = kind === REDIS.kind;
  const restore = isGroup ? groupRestoreOf(options) : restoreOf(options);
  if (!dataID) throw new Error(`${cluster} has no data yet. A new cluster is restored by spec.source`);
  const what = isGroup ? describeBackup(restore) : describeRestore(restoreOf(options), 'its first repository');
  await confirm(`This puts ${what} in place of the data of ${cluster}. Later commits are lost.`, cluster, options.yes);
  await request(session, engineFor(kind).names.runKinds[0], { cluster, type: 'Restore', dataID, restore }, options);
}

async function drill(named: string, options: Options): Promise<void> {
  const [session, { query, database }] = [new Session(options), options];
  const { kind, metadata } = await session.anyCluster(named);
  const restore = kind === REDIS.kind ? groupRestoreOf(options) : restoreOf(options);
  await request(
    session,
    engineFor(kind).names.runKinds[0],
    { cluster: metadata.name, type: 'Drill', restore, query, database },
    options,
  );
}

function restoringCommand(name: string, description: string): Command {
  const points = ['time', 'lsn', 'xid', 'name', 'endOfBackup'];
  const point = (flags: string, meaning: string): Option => {
    const option = new Option(flags, meaning);
    return option.conflicts(points.filter((other) => other !== option.attributeName()));
  };
  return withWaiting(kubeCommand(name, description))
    .argument('<cluster>')
    .option('--repository <name>', "one of the cluster's (default: the first)")
    .option('--backup <id>', 'an ID, oldest, or latest (the default)')
    .addOption(
      new Option('--backup-ref <name>', 'a PostgresBackup or a RedisBackup').conflicts(['repository', 'backup']),
    )
    .addOption(point('--time <time>', 'stop after this time, which needs a zone'))
    .addOption(point('--lsn <lsn>', 'stop after this position'))
    .addOption(point('--xid <id>', 'stop after this transaction'))
    .addOption(point('--name <name>', 'stop at this restore point'))
    .addOption(point('--end-of-backup', 'stop where the backup ends'))
    .option('--exclusive', 'stop just before the time, position or transaction')
    .option('--timeline <timeline>', 'a number, current, or latest (the default)')
    .addOption(outputOption());
}

export function restoreCommands(): Command[] {
  return [
    restoringCommand('restore', "replace a cluster's data with that of a backup, or of a moment after one")
      .option('-y, --yes', 'do not ask first')
      .action(restoreInPlace),
    restoringCommand('drill', 'restore into a scratch pod, check the result, and remove it')
      .option('--query <sql>', 'must succeed, and not answer false or null')
      .option('--database <name>', 'where the query runs (default: app, or else the first of spec.databases)')
      .action(drill),
  ];
}
