import { parseLSN, timelineOf } from '../../../observe/postgres/lsn.ts';
import { runSQL } from '../../../postgres/sql.ts';
import { type Command, done } from '../../common/actor.ts';
import type { Actor, Tools } from '../actor.ts';

const PAGE_BYTES = 8192;
const LONGEST_PAGE_HEADER = 40;

/** Patroni may still tell the old timeline of a replica that was promoted by hand, and which it has yet to rewind. */
const replayedUpTo = (timeline: number): string => `SELECT pg_last_wal_replay_lsn() WHERE pg_is_in_recovery()
  AND greatest((pg_control_checkpoint()).timeline_id, (pg_control_recovery()).min_recovery_end_timeline) <= ${timeline}`;
const FLUSHED = `SELECT pg_current_wal_flush_lsn(), pg_walfile_name(pg_current_wal_flush_lsn()) WHERE NOT pg_is_in_recovery()`;

/** A replica stops between two of its records. On a history that it shares, the primary has one that begins there. */
async function beginsNoRecord(lsn: string, timeline: number, primary: string, run: Tools['run']): Promise<boolean> {
  const dump = 'pg_waldump --path="$PGDATA/pg_wal" --timeline="$0" --start="$1" --limit=1 2>&1 >/dev/null; true';
  const [, skipped] = /skipping over (\d+) byte/.exec(await run(primary, ['sh', '-c', dump, `${timeline}`, lsn])) ?? [];
  return Number(skipped) > (parseLSN(lsn) % PAGE_BYTES === 0 ? LONGEST_PAGE_HEADER : 0);
}

export type CompareWAL = Command<'CompareWAL', { replica: string; primary: string; timeline: number }>;

/** Patroni only looks for WAL of a replica's own where the timelines differ. */
export const CompareWAL: Actor<CompareWAL> = {
  type: 'CompareWAL',
  run: async ({ replica, primary, timeline }, { run }) => {
    // In this order, so that a replica which only follows is never ahead.
    const replayed = (await runSQL(run, replica, replayedUpTo(timeline))).trim();
    const [flushed = '', segment = ''] = (await runSQL(run, primary, FLUSHED)).trim().split('|');
    if (!replayed || timelineOf(segment) !== timeline || replayed === flushed) return done;
    const hasDiverged =
      parseLSN(replayed) > parseLSN(flushed) || (await beginsNoRecord(replayed, timeline, primary, run));
    const divergence = `it has diverged from the primary on the same timeline, before ${replayed}`;
    return hasDiverged ? { result: 'done', divergence } : done;
  },
};
