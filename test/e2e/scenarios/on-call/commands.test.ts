import { spawn } from 'node:child_process';
import { expect, onTestFinished } from 'vitest';
import { manifestOf, SMALL } from '../../support/database.ts';
import { attempt } from '../../support/howdah.ts';
import { eventually, kubectl } from '../../support/kube.ts';
import { backedUp, protectedBy, repositoryIn } from '../../support/s3.ts';
import { test } from '../../support/sandbox.ts';
import { expectWhole, stock, STORE } from '../../support/store.ts';

const say = (db, instance, text) => db.psql(instance, `DO $$BEGIN RAISE WARNING '${text}'; END$$`, 'postgres');

test('logs follows a rolling update to JSON, with each line once and in order', async ({ create, namespace }) => {
  const db = await create({ poolers: [{ name: 'pooler', instances: 1 }] });
  await db.ready();
  await say(db, 'db-2', 'mark 0');
  const since = await db.psql('db-1', 'SELECT clock_timestamp()');
  const following = spawn('howdah', ['logs', 'db', '-n', namespace, '-f', '--since', since]);
  onTestFinished(() => void following.kill());
  let printed = '';
  following.stdout.on('data', (chunk) => (printed += chunk));
  const marksIn = (log) =>
    [...log.matchAll(/^(db-\d)  .*WARNING:  mark (\d)$/gm)].map(([, instance, mark]) => `${instance} ${mark}`);
  await say(db, 'db-1', 'mark 1');
  await say(db, 'db-2', 'mark 2');
  expect(await db.change({ logFormat: 'json' })).toHaveLength(3);
  await say(db, 'db-1', 'mark 3');
  await eventually(() => expect(marksIn(printed).sort()).toEqual(['db-1 1', 'db-1 3', 'db-2 2']));
  const { stdout } = await attempt(['logs', 'db', '-n', namespace]);
  expect(marksIn(stdout)).toEqual(['db-2 0', 'db-1 1', 'db-2 2', 'db-1 3']);

  const recordsOf = async (name) =>
    (await kubectl('logs', '-n', namespace, name)).split('\n').map((line) => JSON.parse(line));
  expect(await recordsOf('db-1-0')).toContainEqual(expect.objectContaining({ level: 'WARNING', message: 'mark 3' }));
  await eventually(async () =>
    expect(await recordsOf('deployment/db-pooler')).toContainEqual(expect.objectContaining({ logger: 'pgbouncer' })),
  );

  await db.annotate({ 'howdah.dev/pause': 'hibernate' });
  await db.shows({ step: expect.stringMatching(/^Hibernating/) });
  for (const args of [['activity'], ['recover', '--table', 'a', '--time', since, '--yes']])
    expect(await attempt([...args, 'db', '-n', namespace])).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/db has no primary.*Hibernating/),
    });
});

test('on hosts, activity, logs and recover work too', async ({ createOn, namespace }) => {
  const db = await createOn('hosts', 27, {
    ...STORE,
    backup: { repositories: [await repositoryIn(namespace)] },
  });
  const { primary } = await protectedBy(db);
  const howdah = async (...args) => {
    const { code, stdout, stderr } = await attempt(['-n', namespace, ...args]);
    expect(code, stderr).toBe(0);
    return stdout;
  };
  const { totals, time } = await stock(db);
  await say(db, primary, 'on a host');
  expect(await howdah('logs', 'db', primary, '--since', '10m')).toContain('WARNING:  on a host');
  expect(await howdah('activity', 'db')).toContain(`Connections to ${primary}`);
  await db.query('DROP TABLE orders CASCADE');
  await howdah('recover', 'db', '--table', 'orders', '--time', time, '--yes');
  await expectWhole(db, totals);
});

test("commands use the cluster's own database, an import adds no app, and plan warns", async ({
  sandbox,
  create,
  namespace,
}) => {
  const db = await backedUp(sandbox, STORE);
  const howdah = (...args) => attempt(['-n', namespace, ...args]);
  const { totals } = await stock(db);
  await db.backUp();
  expect(await howdah('drill', 'db', '--query', 'TABLE orders')).toMatchObject({ code: 0 });
  const imported = await create(
    { instances: 1, source: { import: { connectionSecret: 'db-role-web', databases: ['store'] } } },
    'copy',
  );
  expect(await imported.ready()).toMatchObject({ roles: [], databases: [] });
  await imported.change({ source: null, hba: ['host all all all reject'], port: 5433 });
  const sql = "SELECT orders, to_regrole('app'), (SELECT count(*) FROM pg_database WHERE datname = 'app') FROM totals";
  expect((await howdah('psql', 'copy', '-Atc', sql)).stdout).toBe(`${totals[0].orders}||0\n`);

  await imported.psql(
    'copy-1',
    "CREATE ROLE old LOGIN CREATEDB PASSWORD 'x' IN ROLE pg_monitor; ALTER ROLE old SET work_mem = '9MB'",
    'store',
  );
  const spec = {
    ...SMALL,
    instances: 1,
    roles: [{ name: 'old' }],
    databases: [{ name: 'store', extensions: [{ name: 'citext' }, { name: 'postgis' }] }],
    backup: { repositories: [db.repository] },
  };
  const { stdout } = await attempt(['plan', '-f', '-'], { input: JSON.stringify(manifestOf('copy', namespace, spec)) });
  expect(stdout.match(/(?<=Warning: ).*/g), stdout).toEqual([
    expect.stringMatching(/takes it over: its password is replaced.*loses createdb.*member of pg_monitor.*work_mem/),
    'The image lacks the extension postgis, so it will not be made.',
    expect.stringContaining(`The cluster ${namespace}/db archives to`),
  ]);
});
