import type { Cluster } from '../../api/postgres/cluster.ts';
import { describeBytes } from '../../lib/quantity.ts';
import type { BackendSession } from '../../postgres/activity.ts';
import { table } from '../terminal.ts';
import { describeDiskUse } from '../usage.ts';
import type { ActivityReport } from './gather.ts';

const MOST_ROWS = 10;
const QUERY_CHARACTERS = 100;

function shortened(query: string): string {
  const line = query.trim().replace(/\s+/g, ' ');
  return line.length > QUERY_CHARACTERS ? `${line.slice(0, QUERY_CHARACTERS - 1)}…` : line;
}

function describeAge(seconds: number | null): string {
  if (seconds === null) return '-';
  if (seconds < 120) return `${Math.round(seconds)}s`;
  return seconds < 7200 ? `${Math.round(seconds / 60)}m` : `${Math.round(seconds / 3600)}h`;
}

function section(title: string, head: string[], rows: (string | number)[][], otherwise: string): string {
  if (rows.length === 0) return `${title}: ${otherwise}`;
  const more = rows.length > MOST_ROWS ? [`and ${rows.length - MOST_ROWS} more, which -o json lists`] : [];
  return [`${title}:`, table([head, ...rows.slice(0, MOST_ROWS).map((row) => row.map(String))]), ...more].join('\n');
}

const SESSION_HEAD = [
  'PID',
  'WAITS FOR',
  'USER',
  'DATABASE',
  'APPLICATION',
  'STATE',
  'TRANSACTION AGE',
  'LAST STATEMENT',
];

const sessionRow = (each: BackendSession): (string | number)[] => [
  each.pid,
  each.blockedBy.join(',') || (each.waitsOn ?? '-'),
  each.user ?? '-',
  each.database ?? '-',
  each.application || (each.client ?? '-'),
  each.state ?? '-',
  describeAge(each.transactionSeconds),
  shortened(each.query),
];

function describeLocks(psql: string, { instance, sessions = [], blockers }: ActivityReport): string[] {
  const rowsOf = (pids: number[]): (string | number)[][] =>
    pids.flatMap((pid) => sessions.filter((each) => each.pid === pid).map(sessionRow));
  if (blockers.length === 0) {
    // Sessions that wait for each other are about to be parted by PostgreSQL.
    const waiting = sessions.filter(({ blockedBy }) => blockedBy.length > 0).map(sessionRow);
    return [section('Locks', SESSION_HEAD, waiting, 'no session waits for another.')];
  }
  return blockers.slice(0, MOST_ROWS).map(({ pid, blocks }) => {
    const count = `${blocks.length} ${blocks.length === 1 ? 'session' : 'sessions'}`;
    const title = `Locks: ${pid ? `the session ${pid}` : 'a prepared transaction'} is at the root, and blocks ${count}`;
    const remedy = pid
      ? `Ending it rolls back its transaction, and the waiting statements then run. To end it: ${psql} --instance ${instance} -c 'SELECT pg_terminate_backend(${pid})'`
      : 'Only COMMIT PREPARED or ROLLBACK PREPARED ends it. Its name is below, with what holds back vacuum.';
    return `${section(title, SESSION_HEAD, rowsOf([pid, ...blocks]), '')}\n${remedy}`;
  });
}

function describeServer(psql: string, report: ActivityReport): string[] {
  const { instance, sessions = [], connections, vacuumHeldBy = [], statements } = report;
  if (!connections) return [];
  const { used, limit, byState } = connections;
  const states = Object.entries(byState).map(([state, count]) => `${count} ${state}`);
  const refusal = used >= limit ? ' Applications cannot open another.' : '';
  const inTransaction = sessions.filter(({ transactionSeconds }) => transactionSeconds !== null);
  return [
    `Connections to ${instance}: ${used} of ${limit}${used > 0 ? ` (${states.join(', ')})` : ''}.${refusal}`,
    ...describeLocks(psql, report),
    section('The longest transactions', SESSION_HEAD, inTransaction.map(sessionRow), 'none is open.'),
    section(
      'What holds back vacuum',
      ['KIND', 'NAME', 'TRANSACTIONS AGO'],
      vacuumHeldBy.map(({ kind, name, transactions }) => [kind, name, transactions]),
      'nothing.',
    ),
    section(
      'The heaviest statements',
      ['TOTAL', 'CALLS', 'EACH', 'USER', 'DATABASE', 'STATEMENT'],
      (statements ?? []).map(({ totalMs, calls, user, database, query }) => [
        `${(totalMs / 1000).toFixed(1)}s`,
        calls,
        `${(totalMs / Math.max(calls, 1)).toFixed(1)}ms`,
        user,
        database,
        shortened(query),
      ]),
      statements ? 'none has run.' : 'unknown. They need the extension pg_stat_statements, in spec.databases.',
    ),
  ];
}

export function describeActivity(cluster: Cluster, report: ActivityReport, flags: string): string {
  const pools = report.pools
    .toSorted((a, b) => b.waiting - a.waiting)
    .map((each) => [
      each.pod,
      each.user,
      each.database,
      each.clients,
      each.servers,
      each.waiting,
      describeAge(each.longestWaitSeconds),
    ]);
  const poolHead = ['POD', 'USER', 'DATABASE', 'CLIENTS', 'SERVERS IN USE', 'WAITING', 'LONGEST WAIT'];
  const disks = report.disks.map((disk) => [
    disk.instance,
    describeDiskUse(disk),
    describeBytes(disk.walBytes),
    disk.walDisk ? describeDiskUse(disk.walDisk) : '-',
  ]);
  const backlogs = (cluster.status.repositories ?? []).flatMap(({ name, backlog }) =>
    backlog ? `${describeBytes(backlog.bytes)} of WAL waits for the repository ${name}.` : [],
  );
  const slots = (report.walHeldBy ?? []).map(
    ({ slot, bytes }) => `The slot ${slot} holds ${describeBytes(bytes)} of WAL.`,
  );
  return [
    ...describeServer(`howdah psql ${cluster.name} ${flags}`, report),
    ...(cluster.spec.poolers.length > 0 ? [section('Pools', poolHead, pools, 'none is in use.')] : []),
    [section('Disks', ['INSTANCE', 'USED', 'WAL', 'WAL VOLUME'], disks, 'unknown.'), ...backlogs, ...slots].join('\n'),
    ...report.problems,
  ].join('\n\n');
}
