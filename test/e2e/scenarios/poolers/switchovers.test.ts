import { describe, expect } from 'vitest';
import { hurryRollover } from '../../support/certificates.ts';
import { withEnv } from '../../support/database.ts';
import { eventually, remove } from '../../support/kube.ts';
import { PATIENT, POOLED, poolerPods, sessionOn, startPgbench } from '../../support/pooled.ts';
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

  inTurn(
    'fails no transaction in ten switchovers, a rolling update and a restart in place',
    async ({ db, startWriter, onTestFinished }) => {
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
    },
  );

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
