import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import pg from 'pg';
import { expect, onTestFinished } from 'vitest';
import { parse } from 'yaml';
import { shellWord } from '../../../../src/lib/shell.ts';
import { manifestOf, ONE_ATTEMPT, SMALL } from '../../support/database.ts';
import { codeBlocksOf } from '../../support/docs.ts';
import { fillDataDisk } from '../../support/faults.ts';
import { eventually, kubectl, run } from '../../support/kube.ts';
import { archived, protectedBy, repositoryIn } from '../../support/s3.ts';
import { Sandbox, test } from '../../support/sandbox.ts';
import { asWeb, expectWhole, stock, STORE } from '../../support/store.ts';

const RUNBOOKS = codeBlocksOf('runbooks');

/** Gives a function that runs the runbook's next block as it is written, with these values for its variables. */
function open(title, namespace, files = {}) {
  const [blocks, folder] = [[...RUNBOOKS[title]], mkdtempSync(join(tmpdir(), 'howdah-'))];
  onTestFinished(() => {
    rmSync(folder, { recursive: true });
    expect(blocks, `what was not run of "${title}"`).toEqual([]);
  });
  const config = parse(readFileSync(process.env.KUBECONFIG, 'utf8'));
  for (const { context } of config.contexts) context.namespace = namespace;
  for (const [name, value] of Object.entries({ ...files, config }))
    writeFileSync(join(folder, name), JSON.stringify(value));
  return (values = {}) => {
    const given = Object.entries(values).map(([name, value]) => `${name}=${shellWord(String(value))}\n`);
    const script = `cd ${folder}; export KUBECONFIG=${folder}/config\n${given.join('')}`;
    return run('bash', ['-euc', script + blocks.shift().code.replace(/^[A-Z]+=.*\n/gm, '')]);
  };
}

async function shopIn({ create, namespace }, more = {}) {
  const repository = await repositoryIn(namespace);
  const spec = { ...STORE, instances: 1, backup: { repositories: [repository] }, ...more };
  const db = await create(spec, 'shop');
  await protectedBy(db);
  return { db, spec, repository, ...(await stock(db)) };
}

async function connect(db) {
  const client = new pg.Client({ ...(await db.connectionOptions()), ...ONE_ATTEMPT }).on('error', () => undefined);
  onTestFinished(() => void client.connection.stream.destroy());
  await client.connect();
  return client;
}

test('every runbook has a test here', () => {
  expect(Object.keys(RUNBOOKS).filter((title) => RUNBOOKS[title].length > 0)).toEqual([
    'A table was dropped',
    'The database is slow',
    'Queries wait for a lock',
    'A disk is full',
    'The Kubernetes cluster is lost',
    'A region is lost',
  ]);
});

test('a table was dropped', async ({ sandbox, namespace }) => {
  const { db, totals, time: TIME } = await shopIn(sandbox);
  const next = open('A table was dropped', namespace);
  await db.query('DROP TABLE orders CASCADE; CREATE TABLE later ()');
  await expect(db.query('TABLE orders')).rejects.toThrow(/does not exist/);
  expect(await next()).toMatch(/shop-1  .*relation "orders" does not exist/);
  expect(await next()).toMatch(/can restore from/);
  expect(await next({ TIME })).toMatch(/into the database store/);
  await expectWhole(db, totals);

  await db.query('DELETE FROM orders WHERE id > 100');
  await next({ TIME });
  await expectWhole(db, totals);
  expect(await db.query('TABLE later')).toEqual([]);

  await next({ TIME });
  await expectWhole(db, totals);
  await expect(db.query('TABLE later')).rejects.toThrow(/does not exist/);
});

test('the database is slow, and queries wait for a lock', async ({ create, namespace }) => {
  const db = await create(
    {
      instances: 1,
      parameters: { max_connections: 25 },
      poolers: [{ name: 'pooler', instances: 1, parameters: { default_pool_size: 1 } }],
      roles: STORE.roles,
      databases: [{ ...STORE.databases[0], extensions: [{ name: 'pg_stat_statements' }] }],
    },
    'shop',
  );
  await db.ready();
  await stock(db);
  const [slow, lock] = [open('The database is slow', namespace), open('Queries wait for a lock', namespace)];
  const waiting = (count) =>
    eventually(async () =>
      expect(await db.psql('shop-1', 'SELECT count(*) FROM pg_locks WHERE NOT granted', 'store')).toBe(count),
    );
  const [root, second] = [await connect(db), await connect(db)];
  const [{ pid: PID }] = (await root.query('SELECT pg_backend_pid() AS pid')).rows;
  await root.query('BEGIN; UPDATE customers SET id = 1');
  const blocked = [second.query('ALTER TABLE customers ADD name text')];
  await waiting('1');
  await db.query('SELECT 1', 'pooler');
  blocked.push(db.queryOnce('TABLE customers', 'pooler', ONE_ATTEMPT));
  await waiting('2');
  blocked.push(db.queryOnce('TABLE customers', 'pooler', ONE_ATTEMPT));
  const fill = async () => {
    for (let count = 0; count < 25; count++) await connect(db);
  };
  await expect(fill()).rejects.toThrow(/connection slots are reserved/);

  expect(await slow()).toMatch(/shop-1 +primary +yes .* \d+% of \d+Mi +\d+\/18/);
  const activity = await slow();
  expect(activity).toMatch(/heaviest statements:\n[^]*INSERT INTO orders/);
  expect(activity).toMatch(/shop-pooler-\S+ +web +store +2 +1 +1 /);
  expect(await lock()).toContain(`the session ${PID} is at the root, and blocks 2 sessions`);
  await lock({ PID });
  await Promise.all(blocked);
});

test('a disk is full', async ({ sandbox, namespace }) => {
  const { db, totals } = await shopIn(sandbox);
  const next = open('A disk is full', namespace);
  await db.exec('shop-1', ['bash', '-c', fillDataDisk(8192)]);
  await db.shows({ Available: 'False' });
  const status = await next();
  expect(status).toMatch(/(9\d|100)% of/);
  expect(status.match(/disk of shop-1 is full/g), status).toHaveLength(1);
  await next({ SIZE: '1Gi' });
  expect(await next()).toMatch(/Disks:\n.*\nshop-1 +[3-6]\d% of/);
  await expectWhole(db, totals);
});

test('the Kubernetes cluster is lost, and then its region', async ({ sandbox, namespace }) => {
  const source = { restore: { repository: await repositoryIn(namespace), ifEmpty: 'initialize' } };
  const { db, spec, repository, totals } = await shopIn(sandbox, { source });
  await archived(db, repository);
  await db.delete();
  await kubectl('-n', namespace, 'delete', 'pvc,secret', '--selector', 'howdah.dev/cluster=shop');
  const files = { 'shop.yaml': manifestOf('shop', undefined, { ...SMALL, ...spec }) };
  expect(await open('The Kubernetes cluster is lost', namespace, files)()).toMatch(/^Restored the backup/m);
  await expectWhole(db, totals);

  const region = await Sandbox.open();
  onTestFinished(() => region.close());
  const backup = { repositories: [await repositoryIn(region.namespace)] };
  const far = await region.create({ ...STORE, instances: 1, standby: { enabled: true, repository }, backup }, 'shop');
  await far.shows({ Available: 'True', standby: { streaming: false } });
  await db.delete();
  const next = open('A region is lost', region.namespace);
  expect(await next()).toMatch(/replayedLSN/);
  await next();
  await far.ready();
  await expectWhole(asWeb(far), totals);
});
