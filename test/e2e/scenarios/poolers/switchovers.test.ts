import pg from 'pg';
import { describe, expect } from 'vitest';
import { hurryRollover } from '../../support/certificates.ts';
import { eventually, kubectl, remove } from '../../support/kube.ts';
import { PATIENT, POOLED, poolerPods, sessionOn } from '../../support/pooled.ts';
import { sharing } from '../../support/sandbox.ts';

const inTurn = sharing(({ create }) => create({ ...POOLED, storage: { size: '1Gi' } }));

describe('a pooler', () => {
  inTurn(
    'lets its clients go on when the switchover that it holds them for never comes',
    async ({ db, startWriter }) => {
      const { primary } = await db.ready();
      const writer = await startWriter(db, PATIENT);
      await db.exec(primary, ['howdah-hold-poolers']);
      const waiting = "SELECT count(*) FROM pg_stat_activity WHERE usename = 'app'";
      await eventually(async () => expect(await db.psql(primary, waiting)).toBe('0'), 15);
      await writer.progresses();
      expect([await writer.lostRows(), writer.errors]).toEqual([[], 0]);
    },
  );

  inTurn('case 52: logs in from a new pod while applications have every connection', async ({ db, namespace }) => {
    const { primary } = await db.ready();
    const [{ metadata }] = await poolerPods(db);
    const login = { ...(await db.connectionOptions()), host: (await db.pod(primary)).status.podIP };
    const sessions = [];
    const takeAll = async () => {
      while (sessions.length < 200) {
        sessions.push(new pg.Client({ ...login, connectionTimeoutMillis: 20_000 }).on('error', () => undefined));
        await sessions.at(-1).connect();
      }
    };
    try {
      await expect(takeAll()).rejects.toThrow(/reserved for/);
      await remove('Pod', namespace, metadata.name);
      await eventually(async () => {
        const pods = await poolerPods(db);
        expect(pods.map((pod) => pod.metadata.name)).not.toContain(metadata.name);
        expect(pods.flatMap(({ status }) => status.containerStatuses ?? []).map(({ ready }) => ready)).toEqual([
          true,
          true,
        ]);
      });
    } finally {
      for (const session of sessions) session.connection.stream.destroy();
    }
    expect(await db.ready()).toMatchObject({ primary });
  });

  inTurn('case 72: that could not be paused for a switchover is named in an Event', async ({ db, namespace }) => {
    const [{ metadata }] = await poolerPods(db);
    const signal = (name) =>
      kubectl(
        '-n',
        namespace,
        'exec',
        metadata.name,
        '--',
        'bash',
        '-c',
        `kill -${name} $(grep -lx pgbouncer /proc/*/comm | cut -d/ -f3)`,
      );
    await signal('STOP');
    expect(await db.operate({ type: 'Switchover' })).toMatch(/^Succeeded/);
    await remove('Pod', namespace, metadata.name, { gracePeriodSeconds: 1 });
    await db.warned(new RegExp(`Clients may have got errors in the switchover.*${metadata.name}`));
  });

  inTurn(
    'cuts off only a long transaction, and follows a failover and a new certificate',
    async ({ db, startWriter, onTestFinished }) => {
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
    },
  );
});
