import fc from 'fast-check';
import pg from 'pg';
import { describe, expect } from 'vitest';
import { SEED } from '../../../support/world.ts';
import { hurryRollover } from '../../support/certificates.ts';
import { withEnv } from '../../support/database.ts';
import { eventually, kubectl, remove } from '../../support/kube.ts';
import { PATIENT, POOLED, poolerPods, startPgbench } from '../../support/pooled.ts';
import { test } from '../../support/sandbox.ts';

async function sessionOn(db, onTestFinished) {
  const session = new pg.Client(await db.connectionOptions()).on('error', () => undefined);
  await session.connect();
  onTestFinished(() => session.connection.stream.destroy());
  return session;
}

describe.concurrent('a pooler', () => {
  test('fails no transaction in ten switchovers, a rolling update and a restart in place', async ({
    create,
    startWriter,
    onTestFinished,
  }) => {
    const db = await create({ ...POOLED, storage: { size: '1Gi' } });
    const { primary } = await db.ready();
    const writer = await startWriter(db, PATIENT);
    const stopPgbench = await startPgbench(db, primary);
    onTestFinished(stopPgbench);
    for (let round = 0; round < 10; round++) {
      expect(await db.operate({ type: 'Switchover' })).toMatch(/^Succeeded/);
      await writer.progresses();
      expect(writer.errors, `after switchover ${round + 1}`).toBe(0);
    }
    console.log(`The longest write gap in ten switchovers through a pooler: ${writer.longestGap()} s`);
    expect(await db.change(withEnv('rolled'))).toHaveLength(3);
    expect(await db.change({ parameters: { max_connections: 90 } })).toHaveLength(2);
    const report = await stopPgbench();
    expect(report).not.toMatch(/abort|error|fatal/i);
    const [{ count }] = await db.query('SELECT count(*)::int FROM pgbench_history');
    expect([count > 0, report]).toEqual([true, expect.stringContaining(`actually processed: ${count}\n`)]);
    expect([await writer.lostRows(), writer.errors]).toEqual([[], 0]);
  });

  test('cuts off only a long transaction, and follows a failover and a new certificate', async ({
    create,
    startWriter,
    onTestFinished,
  }) => {
    const db = await create(POOLED);
    const { primary, replica } = await db.pair();
    const writer = await startWriter(db, PATIENT);
    const long = await sessionOn(db, onTestFinished);
    await long.query('BEGIN');
    expect(await db.operate({ type: 'Switchover' })).toMatch(/^Succeeded/);
    await expect(long.query('COMMIT')).rejects.toThrow(/terminat|not queryable|conn/);
    await writer.progresses();
    expect(writer.errors).toBe(0);

    await db.shows({ Redundant: 'True' });
    const old = writer.server;
    await remove('PersistentVolumeClaim', db.namespace, replica);
    await remove('Pod', db.namespace, `${replica}-0`, { gracePeriodSeconds: 1 });
    await writer.progresses(old);
    await db.shows({ Ready: 'True', primary });
    for (let round = 0; round < 12; round++)
      expect(await db.queryOnce('SELECT pg_is_in_recovery() AS no')).toEqual([{ no: false }]);

    const [pods, ca] = [await db.incarnations(), (await db.secret())['ca.crt']];
    const restarts = async () =>
      (await poolerPods(db)).map(({ metadata, status }) => [metadata.uid, status.containerStatuses[0].restartCount]);
    const before = await restarts();
    await remove('Secret', db.namespace, 'db.ca');
    await eventually(async () => expect((await db.secret())['ca.crt']).not.toBe(ca));
    await hurryRollover(db);
    const { ssl } = await db.connectionOptions();
    for (const { status } of await poolerPods(db))
      await eventually(() => db.queryOnce('SELECT 1', 'rw', { host: status.podIP, ssl }));
    expect([await db.incarnations(), await restarts()]).toEqual([pods, before]);
    expect(await writer.lostRows()).toEqual([]);
  });

  test('gets any text as a setting, and sends it to PostgreSQL as it is', async ({ create, namespace }) => {
    const unit = fc.constantFrom(
      "'",
      '"',
      '\\',
      ' ',
      '\t',
      '$',
      '$(HOME)',
      ';',
      '#',
      '%',
      '=',
      '[',
      ']',
      'é',
      '😀',
      'z',
    );
    const text = fc.sample(fc.string({ unit, minLength: 20, maxLength: 30 }), { ...SEED, numRuns: 8 }).join('');
    const parameters = { server_reset_query: `INSERT INTO resets VALUES ($text$${text}$text$)` };
    const db = await create({
      ...POOLED,
      instances: 1,
      poolers: [{ name: 'pooler', instances: 1, mode: 'session', parameters }],
    });
    await db.ready();
    await db.query('CREATE TABLE resets (said text)');
    await eventually(
      async () => expect(await db.query('SELECT DISTINCT said FROM resets')).toEqual([{ said: text }]),
      30,
    );
    expect(await kubectl('-n', namespace, 'logs', 'deployment/db-pooler')).not.toMatch(/ERROR/);
  });

  test('lets its clients go on when the switchover that it holds them for never comes', async ({
    create,
    startWriter,
  }) => {
    const db = await create({ ...POOLED, instances: 1 });
    await db.ready();
    const writer = await startWriter(db, PATIENT);
    await db.exec('db-1', ['howdah-hold-poolers']);
    const waiting = "SELECT count(*) FROM pg_stat_activity WHERE usename = 'app'";
    await eventually(async () => expect(await db.psql('db-1', waiting)).toBe('0'), 15);
    await writer.progresses();
    expect([await writer.lostRows(), writer.errors]).toEqual([[], 0]);
  });

  test('serves replicas and other Services, survives a bad edit, drains, hibernates and goes', async ({
    create,
    onTestFinished,
  }) => {
    const poolers = [
      { name: 'pooler', instances: 1 },
      { name: 'reads', target: 'replicas', mode: 'session', instances: 1 },
    ];
    const db = await create({ ...POOLED, poolers, services: [{ name: 'outer', target: 'reads' }] });
    await db.ready();
    const through = async (service) => {
      const { ssl } = await db.connectionOptions();
      const host = `db-${service}.${db.namespace}.svc`;
      return db.queryOnce('SELECT pg_is_in_recovery() AS replica', 'rw', { host, ssl: { ...ssl, servername: host } });
    };
    await eventually(async () =>
      expect([await through('reads'), await through('outer')]).toEqual([[{ replica: true }], [{ replica: true }]]),
    );
    const session = await sessionOn(db, onTestFinished);
    const withSettings = (parameters) => db.edit({ poolers: [{ ...poolers[0], parameters }, poolers[1]] });

    await withSettings({ auth_type: 'trust' });
    await db.shows({ Stalled: 'True', step: 'The pooler pooler is not applied: Howdah owns the setting auth_type' });
    await withSettings({ pool_sise: 3 });
    await db.shows({ Ready: 'False', step: expect.stringMatching(/A pod of the pooler pooler is down.*pool_sise/) });
    await session.query('BEGIN');
    await withSettings({ server_check_query: "SELECT '$(HOME) $$'" });
    await db.ready();
    await eventually(async () => expect(await db.endpoints('pooler')).toHaveLength(1));
    // Past the time that clients get to leave.
    await session.query('SELECT pg_sleep(33); CREATE TABLE drained (); COMMIT');
    await eventually(async () => expect(await poolerPods(db)).toHaveLength(1));
    expect(await db.query('TABLE drained')).toEqual([]);

    await db.annotate({ 'howdah.dev/pause': 'hibernate' });
    await eventually(async () => expect(await db.children('Pod')).toEqual([]));
    await db.annotate({ 'howdah.dev/pause': null });
    await db.ready();
    await db.query('SELECT 1');
    await db.change({ poolers: null, services: null, roles: [{ name: 'app' }] });
    await eventually(async () => {
      const left = await Promise.all(
        ['Deployment', 'Service', 'Secret', 'Role', 'PodDisruptionBudget'].map((kind) => db.children(kind)),
      );
      expect(
        left
          .flat()
          .map(({ metadata }) => metadata.name)
          .filter((name) => /pooler|reads/.test(name)),
      ).toEqual([]);
    });
  });
});
