import fc from 'fast-check';
import { describe, expect } from 'vitest';
import { SEED } from '../../../support/world.ts';
import { eventually, kubectl } from '../../support/kube.ts';
import { POOLED, poolerPods, sessionOn } from '../../support/pooled.ts';
import { test } from '../../support/sandbox.ts';

describe('a pooler', () => {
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
