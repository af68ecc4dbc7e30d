import pg from 'pg';
import { run, until } from '../support.ts';

export const JOBS = 4;
export const PASSWORD = 'bench';
export const RESOURCES = { requests: { cpu: '500m', memory: '2Gi' } };
export const S3 = { host: 's3.howdah.test', bucket: 'backups' };

/** One way to run a database and move its data. Each method ends when its work is done. */
export interface Subject {
  namespace: string;
  /** The pod of its primary. */
  pod: string;
  create(): Promise<void>;
  backUp(type: 'full' | 'incremental'): Promise<unknown>;
  /** These three make another server, and give what removes it. */
  restore(): Promise<() => Promise<unknown>>;
  addReplica(): Promise<() => Promise<unknown>>;
  importFrom(host: string): Promise<() => Promise<unknown>>;
}

export const kubectl = (namespace: string, args: string[], input?: string): Promise<string> =>
  run('kubectl', ['--namespace', namespace, ...args], input);

export const apply = (namespace: string, ...items: object[]): Promise<string> =>
  kubectl(namespace, ['apply', '--filename=-'], JSON.stringify({ apiVersion: 'v1', kind: 'List', items }));

export const shell = ({ namespace, pod }: Subject, script: string): Promise<string> =>
  kubectl(namespace, ['exec', pod, '--container=postgres', '--', 'bash', '-ec', script]);

export const psql = ({ namespace, pod }: Subject, sql: string): Promise<string> =>
  kubectl(
    namespace,
    ['exec', '-i', pod, '--container=postgres', '--', 'psql', '-XAtq', '-vON_ERROR_STOP=1', 'app'],
    sql,
  );

export const loginTo = (host: string): pg.ClientConfig => ({
  host,
  user: 'app',
  database: 'app',
  password: PASSWORD,
  ssl: { rejectUnauthorized: false },
  connectionTimeoutMillis: 1000,
});

/** Over the network, which costs the machine far less than a command in a pod. */
export async function query(host: string, sql: string): Promise<unknown> {
  const client = new pg.Client(loginTo(host)).on('error', () => undefined);
  try {
    await client.connect();
    return (await client.query<unknown[]>({ text: sql, rowMode: 'array' })).rows[0]?.[0];
  } finally {
    client.connection.stream.destroy();
  }
}

export const firstWrite = (host: string): Promise<unknown> =>
  until(`a write to ${host}`, () =>
    query(host, 'UPDATE pgbench_branches SET bbalance = 0 WHERE bid = 1 RETURNING true'),
  );

export const streaming = (primary: string): Promise<unknown> =>
  until('the replica to stream', () =>
    query(
      primary,
      "SELECT true FROM pg_stat_replication WHERE state = 'streaming' AND application_name NOT LIKE 'pg\\_%'",
    ),
  );
