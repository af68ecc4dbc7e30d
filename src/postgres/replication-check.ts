import { names } from '../api/postgres/names.ts';
import type { Executor } from '../lib/executor.ts';
import { describeBytes, MiB } from '../lib/quantity.ts';
import { runSQL } from './sql.ts';

/** Under load a replica is always a little behind. Within either of these it counts as caught up. */
const MAX_LAG_BYTES = 16 * MiB;
const MAX_LAG_SECONDS = 2;

type Standby = { bytes: number; seconds: number | null };

const standbysOf = (position: string, isInRecovery: boolean): string => `
  SELECT CASE WHEN pg_is_in_recovery() <> ${isInRecovery} THEN 'null' ELSE (
    SELECT coalesce(json_object_agg(application_name,
      json_build_object('bytes', ${position} - replay_lsn, 'seconds', extract(epoch FROM replay_lag))), '{}')
    FROM pg_stat_replication WHERE state = 'streaming' AND replay_lsn IS NOT NULL
  ) END`;

/** Asks the primary itself, since what Patroni publishes can be a minute old. Gives what does not hold, if anything. */
export async function checkReplication(run: Executor, check: ReplicationCheck): Promise<string | undefined> {
  const { primary, caughtUp, streaming } = check;
  const sql = check.standby ? standbysOf('pg_last_wal_replay_lsn()', true) : standbysOf('pg_current_wal_lsn()', false);
  const standbys = JSON.parse(await runSQL(run, primary, sql)) as Record<string, Standby> | null;
  if (!standbys) return `${primary} is no longer the primary`;
  for (const name of [...caughtUp, ...streaming]) {
    const standby = standbys[names.pod(name)];
    if (!standby) return `${name} does not stream from ${primary}`;
    const isBehind = standby.bytes > MAX_LAG_BYTES && (standby.seconds ?? Infinity) > MAX_LAG_SECONDS;
    if (isBehind && caughtUp.includes(name)) return `${name} is ${describeBytes(standby.bytes)} behind`;
  }
  return undefined;
}

/** What the primary itself must confirm, just before something is disrupted. */
export interface ReplicationCheck {
  primary: string;
  /** These stream from it, and have replayed all but the last moments. */
  caughtUp: string[];
  /** These stream from it, but may not be able to replay before they restart. */
  streaming: string[];
  /** It leads a standby cluster, and so is in recovery itself. */
  standby?: boolean;
}
