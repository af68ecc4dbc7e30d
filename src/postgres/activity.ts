import { z } from 'zod';
import type { Executor } from '../lib/executor.ts';
import { runSQL } from './sql.ts';

// The superuser has connections of its own, so all of this works when applications have used every other.

const session = z.object({
  pid: z.number(),
  user: z.string().nullable(),
  database: z.string().nullable(),
  application: z.string(),
  client: z.string().nullable(),
  state: z.string().nullable(),
  waitsOn: z.string().nullable(),
  transactionSeconds: z.number().nullable(),
  query: z.string(),
  /** 0 stands for a prepared transaction. */
  blockedBy: z.array(z.number()),
});
export type BackendSession = z.output<typeof session>;

const activity = z.object({
  sessions: z.array(session),
  /** `limit` is without those that are reserved. */
  connections: z.object({ used: z.number(), limit: z.number(), byState: z.record(z.string(), z.number()) }),
  vacuumHeldBy: z.array(z.object({ kind: z.string(), name: z.string(), transactions: z.number() })),
  /** Slots that are more than a segment behind. */
  walHeldBy: z.array(z.object({ slot: z.string(), bytes: z.number() })),
});
export type Activity = z.output<typeof activity>;

const statement = z.object({
  database: z.string(),
  user: z.string(),
  calls: z.number(),
  totalMs: z.number(),
  query: z.string(),
});
export type HeavyStatement = z.output<typeof statement>;

const CLIENTS = "FROM pg_stat_activity WHERE backend_type = 'client backend' AND pid <> pg_backend_pid()";

const CONNECTIONS = `json_build_object(
  'used', (SELECT count(*) ${CLIENTS}),
  'limit', current_setting('max_connections')::int - current_setting('superuser_reserved_connections')::int
    - coalesce(current_setting('reserved_connections', true)::int, 0),
  'byState', (SELECT coalesce(json_object_agg(state, count), '{}')
    FROM (SELECT coalesce(state, 'starting') AS state, count(*) ${CLIENTS} GROUP BY 1 ORDER BY 2 DESC) states))`;

const ACTIVITY = `
  SELECT json_build_object(
    'sessions', ARRAY(SELECT json_build_object(
      'pid', pid, 'user', usename, 'database', datname, 'application', application_name, 'client', host(client_addr),
      'state', state, 'waitsOn', CASE WHEN state = 'active' THEN wait_event_type || ': ' || wait_event END,
      'transactionSeconds', round(extract(epoch FROM clock_timestamp() - xact_start), 1), 'query', query,
      'blockedBy', ARRAY(SELECT DISTINCT unnest(pg_blocking_pids(pid)) WHERE wait_event_type = 'Lock'))
      FROM pg_stat_activity WHERE datid IS NOT NULL AND pid <> pg_backend_pid() AND leader_pid IS NULL
      ORDER BY xact_start, pid),
    'connections', ${CONNECTIONS},
    'vacuumHeldBy', ARRAY(SELECT to_json(holders) FROM (
      SELECT CASE backend_type WHEN 'walsender' THEN 'standby' ELSE 'session' END AS kind,
        CASE backend_type WHEN 'walsender' THEN application_name ELSE pid::text END AS name,
        greatest(age(backend_xmin), age(backend_xid)) AS transactions
      FROM pg_stat_activity WHERE pid <> pg_backend_pid() AND backend_type <> 'autovacuum worker' AND leader_pid IS NULL
      UNION ALL SELECT 'replication slot', slot_name, greatest(age(xmin), age(catalog_xmin)) FROM pg_replication_slots
      UNION ALL SELECT 'prepared transaction', gid, age(transaction) FROM pg_prepared_xacts
    ) holders WHERE transactions > 0 ORDER BY transactions DESC LIMIT 5),
    'walHeldBy', ARRAY(SELECT json_build_object('slot', slot_name, 'bytes', bytes) FROM pg_replication_slots,
      pg_wal_lsn_diff(CASE WHEN pg_is_in_recovery() THEN pg_last_wal_replay_lsn() ELSE pg_current_wal_lsn() END,
        restart_lsn) bytes
      WHERE bytes > pg_size_bytes(current_setting('wal_segment_size')) ORDER BY bytes DESC))`;

const STATEMENTS = `
  SELECT count(*) > 0 AS is_installed, min(extnamespace::regnamespace::text) AS schema
  FROM pg_extension WHERE extname = 'pg_stat_statements' \\gset
  \\if :is_installed
  SELECT to_json(ARRAY(SELECT json_build_object('database', datname, 'user', rolname, 'calls', calls,
      'totalMs', round(total_exec_time), 'query', coalesce(query, ''))
    FROM :schema.pg_stat_statements JOIN pg_database ON pg_database.oid = dbid JOIN pg_roles ON pg_roles.oid = userid
    WHERE rolname !~ '^howdah_' AND (rolname, datname) <> ('postgres', 'postgres')
    ORDER BY total_exec_time DESC LIMIT 5));
  \\endif`;

export async function readActivity(run: Executor, instance: string): Promise<Activity> {
  return activity.parse(JSON.parse(await runSQL(run, instance, ACTIVITY)));
}

export async function readConnections(run: Executor, instance: string): Promise<Activity['connections']> {
  return activity.shape.connections.parse(JSON.parse(await runSQL(run, instance, `SELECT ${CONNECTIONS}`)));
}

/** Of every database. Nothing, unless this one has pg_stat_statements. */
export async function readHeavyStatements(
  run: Executor,
  instance: string,
  database: string,
): Promise<HeavyStatement[] | undefined> {
  const found = await runSQL(run, instance, STATEMENTS, database);
  return found ? z.array(statement).parse(JSON.parse(found)) : undefined;
}

/** Those that others wait for, and that wait for nobody. The one that holds up the most comes first. */
export function rootBlockers(sessions: BackendSession[]): { pid: number; blocks: number[] }[] {
  const waits = (pid: number): boolean => sessions.some((each) => each.pid === pid && each.blockedBy.length > 0);
  const roots = [...new Set(sessions.flatMap(({ blockedBy }) => blockedBy))].filter((pid) => !waits(pid));
  const behind = (root: number): number[] => {
    const reached = new Set([root]);
    for (const blocker of reached)
      for (const { pid, blockedBy } of sessions) if (blockedBy.includes(blocker)) reached.add(pid);
    return [...reached].slice(1);
  };
  return roots.map((pid) => ({ pid, blocks: behind(pid) })).sort((a, b) => b.blocks.length - a.blocks.length);
}
