import { describe, expect } from 'vitest';
import { eventually, remove, throughout } from '../../support/kube.ts';
import { test } from '../../support/sandbox.ts';

/** Each round fills one WAL segment of 16 MB. */
const churn = (rounds) => 'INSERT INTO t VALUES (0); SELECT pg_switch_wal(); CHECKPOINT;'.repeat(rounds);

function rebuiltBecause(db, reason) {
  return eventually(async () =>
    expect((await db.events()).find((event) => event.reason === 'Rebuild')?.message).toMatch(reason),
  );
}

describe.concurrent('a replica that cannot rejoin', () => {
  test("holds a bounded part of the primary's disk while it is away, and is rebuilt when its WAL is gone", async ({
    create,
  }) => {
    const db = await create();
    const { primary, replica } = await db.pair();
    await db.query('CREATE TABLE t (n int)');
    const release = await db.holdBack(replica, primary);
    await db.shows({ Redundant: 'False' });
    // More than the whole disk.
    await db.psql(primary, churn(36));
    expect(Number(await db.psql(primary, 'SELECT sum(size) / 2 ^ 20 FROM pg_ls_waldir()'))).toBeLessThan(256);

    await release();
    await rebuiltBecause(db, /no longer has the WAL/);
    await db.ready();
    expect(await db.psql(replica, 'SELECT count(*) FROM t')).toBe('36');
    await eventually(async () =>
      expect(await db.psql(primary, 'SELECT wal_status, active FROM pg_replication_slots')).toBe('reserved|t'),
    );
  });

  test('is rebuilt when it has diverged and the rewind fails', async ({ create }) => {
    const db = await create();
    const { primary, replica } = await db.pair();
    await db.psql(primary, 'REVOKE ALL ON FUNCTION pg_read_binary_file(text) FROM howdah_replication', 'postgres');
    await db.psql(replica, 'SELECT pg_promote()');
    await rebuiltBecause(db, /diverged/);
    expect(await db.ready()).toMatchObject({ primary });
  });

  test("is rebuilt when its volume is lost, and a primary's deleted volume goes only after a switchover", async ({
    create,
    startWriter,
  }) => {
    const db = await create();
    const { primary, replica } = await db.pair();
    const writer = await startWriter(db);
    await db.annotate({ 'howdah.dev/pause': 'reconcile' });
    await db.shows({ state: 'Paused' });
    await remove('PersistentVolumeClaim', db.namespace, replica);
    await remove('Pod', db.namespace, `${replica}-0`);
    await eventually(async () => expect(await db.get('PersistentVolumeClaim', replica)).toBeUndefined());
    await db.annotate({ 'howdah.dev/pause': 'false' });
    await rebuiltBecause(db, /its volume is gone/);
    await db.ready();

    const steps = await db.watchSteps();
    await remove('PersistentVolumeClaim', db.namespace, primary);
    await eventually(async () =>
      expect(await steps()).toEqual([`Switchover ${primary}`, `Rebuild ${primary}`, `Restart ${primary}`]),
    );
    await db.ready();
    expect(await writer.lostRows()).toEqual([]);
  });

  test('that was interrupted between its clone and its first start follows the primary', async ({ create }) => {
    const db = await create();
    const { primary, replica } = await db.pair();
    const source = await db.psql(replica, 'SHOW primary_conninfo');
    await db.annotate({ 'howdah.dev/pause': 'maintenance' });
    await db.shows({ step: expect.stringMatching(/^Paused for maintenance/) });
    await db.exec(replica, ['bash', '-c', 'pg_ctl stop && rm -r "$PGDATA" && howdah-clone --connstring="$0"', source]);
    await db.annotate({ 'howdah.dev/pause': null });
    const replayed = await eventually(() => db.psql(replica, 'SELECT pg_last_wal_replay_lsn()'));
    expect(await db.psql(primary, `SELECT '${replayed}' <= pg_current_wal_lsn()`)).toBe('t');
    await db.query('CREATE TABLE t AS SELECT 1');
    await eventually(async () => expect(await db.psql(replica, 'TABLE t')).toBe('1'));
  });

  test.for([
    ['synchronous', /no replica is promoted.*may lack acknowledged commits.*Failover operation/],
    ['asynchronous', /no replica is promoted.*more than 16Mi behind.*Failover operation/],
  ])(
    'is not promoted, nor rebuilt, when it alone is left in %s mode, until a Failover says so',
    async ([mode, explanation], { create }) => {
      const db = await create({ replication: { mode } });
      const { primary, replica } = await db.pair();
      await db.query('CREATE TABLE t AS SELECT 1 AS n');
      await eventually(async () => expect(await db.psql(replica, 'TABLE t')).toBe('1'));
      const release = await db.holdBack(replica, primary);
      await db.psql(primary, churn(3));

      await db.annotate({ 'howdah.dev/pause': 'true' });
      await db.shows({ state: 'Paused' });
      await remove('PersistentVolumeClaim', db.namespace, primary);
      await remove('Pod', db.namespace, `${primary}-0`);
      await eventually(async () => expect(await db.get('PersistentVolumeClaim', primary)).toBeUndefined());
      await release();
      await db.annotate({ 'howdah.dev/pause': null });

      const { dataID } = await db.shows({ Available: 'False', step: expect.stringMatching(explanation) });
      await throughout(12, async () => expect(await db.psql(replica, 'SELECT pg_is_in_recovery()')).toBe('t'));
      expect(await db.operate({ type: 'Rebuild', instance: replica })).toMatch(/^Failed.*last copy/);
      expect(await db.operate({ type: 'Switchover' })).toMatch(/^Failed.*no primary/);
      expect(await db.operate({ type: 'Failover', instance: replica, dataID, acceptDataLoss: true })).toBe(
        `Succeeded: ${replica} is the primary`,
      );
      expect(await db.ready()).toMatchObject({ primary: replica, readyInstances: '2/2' });
      expect(await db.query('TABLE t')).toEqual([{ n: 1 }]);
    },
  );
});
