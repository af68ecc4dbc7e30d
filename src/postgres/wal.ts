import type { Executor } from '../lib/executor.ts';
import { timelineOf } from '../observe/postgres/lsn.ts';
import { runSQL } from './sql.ts';

/** Commits, so that the segment is not empty, closes it for the archiver, and gives its name. */
export async function switchWAL(run: Executor, primary: string): Promise<string> {
  const sql = 'SELECT pg_current_xact_id() \\gset\nSELECT pg_walfile_name(pg_switch_wal() - 1)';
  return (await runSQL(run, primary, sql)).trim();
}

/** Undefined if it is no longer a primary. */
export async function servedTimeline(run: Executor, primary: string): Promise<number | undefined> {
  const sql = 'SELECT pg_walfile_name(pg_current_wal_lsn()) WHERE NOT pg_is_in_recovery()';
  return timelineOf((await runSQL(run, primary, sql)).trim()) || undefined;
}
