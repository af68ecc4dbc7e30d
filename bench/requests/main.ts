import { setTimeout as sleep } from 'node:timers/promises';
import { Command } from 'commander';
import pg from 'pg';
import { API_VERSION } from '../../src/api/common/names.ts';
import { requestsSince } from '../audit-log.ts';
import { howdah } from '../database/howdah.ts';
import { clear } from '../database/measures.ts';
import { table } from '../figures.ts';
import { create, run } from '../support.ts';

/** The audit policy names it. */
const NAMESPACE = 'bench-requests';
const SETTLE_MS = 60_000;
const MINUTES = 2;

new Command('scripts/bench requests').description("Counts what a cluster's own pods send to the API server.").parse();

async function requestsAMinute(subject: string, meanwhile?: () => Promise<unknown>): Promise<string[]> {
  const [since, end] = [new Date().toISOString(), Date.now() + MINUTES * 60_000];
  while (Date.now() < end) await Promise.all([meanwhile?.(), sleep(100)]);
  const counts = new Map<string, number>();
  for (const { verb, objectRef } of await requestsSince(since, `"system:serviceaccounts:${NAMESPACE}"`)) {
    const kind = `${verb} ${objectRef?.resource}`;
    counts.set(kind, (counts.get(kind) ?? 0) + 1 / MINUTES);
  }
  return [subject, [...counts].map(([kind, count]) => `${count} ${kind}`).join(', ') || 'None'];
}

const rows: string[][] = [];
const database = howdah(NAMESPACE);
await run('kubectl', ['create', 'namespace', NAMESPACE]);
try {
  await run('kubectl', ['apply', '--namespace', NAMESPACE, '--filename', '-'], await database.manifests());
  await database.settled();
  const client = new pg.Client(await database.pooledLogin?.());
  await sleep(SETTLE_MS);
  await client.connect();
  rows.push(await requestsAMinute('Three idle instances and a pooler'));
  await client.query('CREATE TABLE beats ()');
  rows.push(await requestsAMinute('The same under writes', () => client.query('INSERT INTO beats DEFAULT VALUES')));
  await client.end();
  await run('kubectl', ['delete', 'pgc', 'db', '--namespace', NAMESPACE]);

  const group = { apiVersion: API_VERSION, kind: 'RedisFailover', metadata: { name: 'cache' }, spec: {} };
  await create('RedisFailover', NAMESPACE, group);
  await run('kubectl', ['wait', '--for', 'condition=Ready', 'rf/cache', '--namespace', NAMESPACE, '--timeout', '5m']);
  await sleep(SETTLE_MS);
  rows.push(await requestsAMinute('An idle Redis group'));
} finally {
  await clear(database);
}
console.log(table(['Cluster', 'Requests a minute'], rows));
