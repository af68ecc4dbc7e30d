import { setTimeout as sleep } from 'node:timers/promises';
import type { RepositoryStatus } from '../../api/postgres/backup-status.ts';
import type { Executor } from '../../lib/executor.ts';
import { MINUTE, SECOND } from '../../lib/time.ts';
import { runSQL } from '../../postgres/sql.ts';
import { switchWAL } from '../../postgres/wal.ts';

const ARCHIVER_MS = 2 * MINUTE;

/** `now` is by the primary's clock. */
export function windowRefusal(repository: RepositoryStatus, time: string, now: number): string | undefined {
  const { name, recoverableFrom, recoverableTo = recoverableFrom, gaps = [], problem } = repository;
  const wanted = Date.parse(time);
  if (wanted > now) return `${time} is in the future: on the primary it is ${new Date(now).toISOString()}`;
  if (!recoverableFrom) return `the repository ${name} has no backup to start from yet`;
  const outside = `${time} is outside what the repository ${name} can restore, which is from ${recoverableFrom} to ${recoverableTo}`;
  // The stretch before a gap can be restored too. Only the restore finds out where it begins.
  const mayPrecedeGap = gaps.some(({ from }) => !from || wanted <= Date.parse(from));
  if (wanted < Date.parse(recoverableFrom) && !mayPrecedeGap) return outside;
  return problem && wanted > Date.parse(recoverableTo ?? '') ? `${outside}. ${problem.message}` : undefined;
}

export async function clockOf(run: Executor, primary: string): Promise<number> {
  return Number(await runSQL(run, primary, 'SELECT extract(epoch FROM clock_timestamp()) * 1000'));
}

/** A restore reaches a time only by a commit that comes after it. */
export async function archiveUpToNow(run: Executor, primary: string): Promise<void> {
  const [segment, deadline] = [await switchWAL(run, primary), Date.now() + ARCHIVER_MS];
  const isArchived = `SELECT (pg_stat_file('pg_wal/archive_status/${segment}.ready', true)).size IS NULL`;
  while ((await runSQL(run, primary, isArchived)).trim() !== 't') {
    if (Date.now() > deadline)
      throw new Error(`the WAL up to now, ${segment}, has yet to reach the archive. Try again later`);
    await sleep(SECOND / 2);
  }
}
