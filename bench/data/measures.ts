import { setTimeout as sleep } from 'node:timers/promises';
import { writeGap } from '../database/gap.ts';
import { run, secondsSince, until } from '../support.ts';
import type { Howdah } from './howdah.ts';
import { loginTo, PASSWORD, psql, query, shell, type Subject } from './subject.ts';

const WAL_BYTES = 2e9;
const BACKLOG_SEGMENTS = 100;
/** Enough that a backlog outlasts a switchover. */
const SLOW_S3_MS = 1000;
const UNARCHIVED = "SELECT count(*)::int FROM pg_ls_archive_statusdir() WHERE name LIKE '%.ready'";
const CHURN = `
  CREATE TABLE churn (id serial PRIMARY KEY, note text);
  INSERT INTO churn (note) SELECT repeat(md5(n::text), 12) FROM generate_series(1, 200000) AS n;
  DROP TABLE churn;`;

export const hostOf = ({ namespace }: Subject): string => `db-rw.${namespace}.svc`;
export const delayS3 = (ms: number): Promise<string> => run('scripts/local', ['s3', 'delay', String(ms)]);

async function timed(work: () => Promise<unknown>): Promise<number> {
  const start = performance.now();
  await work();
  return secondsSince(start);
}

/** The copy is removed afterwards. */
async function timedCopy(make: () => Promise<() => Promise<unknown>>): Promise<number> {
  const start = performance.now();
  const remove = await make();
  const seconds = secondsSince(start);
  await remove();
  return seconds;
}

const drained = (subject: Subject): Promise<unknown> =>
  until('the backlog to drain', async () => (await query(hostOf(subject), UNARCHIVED)) === 0);

/** So that no work of one measure is left for the next. */
async function rest(subject: Subject): Promise<void> {
  await psql(subject, 'SELECT pg_switch_wal(); CHECKPOINT');
  await drained(subject);
  await run('sync', []);
}

/** A scale of 1 is 15 MB. */
export async function load(subject: Subject, megabytes: number): Promise<void> {
  const scale = Math.round(megabytes / 15.7);
  await shell(subject, `PGOPTIONS='-c role=app' pgbench --initialize --quiet --scale=${scale} app 2>&1`);
  await rest(subject);
}

export async function underPgbench<T>(subject: Subject, work: () => Promise<T>): Promise<T> {
  const ending = new AbortController();
  const uri = `postgresql://app:${PASSWORD}@${hostOf(subject)}/app`;
  const running = (async () => {
    // It ends with its connections, as in a switchover.
    while (!ending.signal.aborted)
      await run(process.env.HOWDAH_PGBENCH ?? 'pgbench', ['-n', '--client=4', '--rate=200', '--time=5', uri]).catch(
        () => sleep(200),
      );
  })();
  try {
    return await work();
  } finally {
    ending.abort();
    await running;
  }
}

export const fullBackup = (subject: Subject): Promise<number> => timed(() => subject.backUp('full'));

export async function incrementalBackup(subject: Subject): Promise<number> {
  const hundredth = 'aid <= (SELECT max(aid) FROM pgbench_accounts) / 100';
  await psql(subject, `UPDATE pgbench_accounts SET abalance = abalance + 1 WHERE ${hundredth}`);
  await rest(subject);
  return timed(() => subject.backUp('incremental'));
}

/** It leaves the WAL that `restore` replays. */
export async function drain(subject: Subject): Promise<number> {
  const archivers = await shell(
    subject,
    "grep -lE 'postgres: .*archive[r]|archiving.serve[r]' /proc/[0-9]*/cmdline | cut -d/ -f3 | xargs",
  );
  await shell(subject, `kill -STOP ${archivers}`);
  const start = await psql(subject, 'SELECT pg_current_wal_lsn()');
  while (Number(await psql(subject, `SELECT pg_current_wal_lsn() - '${start}'`)) < WAL_BYTES)
    await psql(subject, CHURN);
  await psql(subject, 'SELECT pg_switch_wal(); CHECKPOINT');
  await run('sync', []);
  await shell(subject, `kill -CONT ${archivers}`);
  const seconds = await timed(() => drained(subject));
  await rest(subject);
  return seconds;
}

export const restore = (subject: Subject): Promise<number> => timedCopy(() => subject.restore());

export const replica = (subject: Subject): Promise<number> =>
  underPgbench(subject, () => timedCopy(() => subject.addReplica()));

export const importing = (subject: Subject, source: Subject): Promise<number> =>
  timedCopy(() => subject.importFrom(hostOf(source)));

/** For a cluster of two instances. */
export async function switchoverGap(subject: Howdah, hasBacklog: boolean): Promise<number> {
  const segment = "SELECT pg_logical_emit_message(true, '', repeat('x', 100000)), pg_switch_wal();";
  await subject.settled();
  await rest(subject);
  await delayS3(hasBacklog ? SLOW_S3_MS : 0);
  while (hasBacklog && Number(await query(hostOf(subject), UNARCHIVED)) < BACKLOG_SEGMENTS + 10)
    await psql(subject, segment.repeat(20));
  await run('sync', []);
  const former = { ...subject };
  const { seconds } = await underPgbench(subject, () =>
    writeGap(loginTo(hostOf(subject)), 2000, () => subject.switchOver()),
  );
  await delayS3(0);
  await until(
    'its leftovers to be sent',
    async () => !(await shell(former, 'ls /data/leftovers | grep -v history || true')),
    1000,
  );
  return seconds;
}
