import { describe, expect } from 'vitest';
import { eventually, remove } from '../../support/kube.ts';
import { churn } from '../../support/rows.ts';
import { sharing } from '../../support/sandbox.ts';

function rebuiltBecause(db, reason) {
  return eventually(async () =>
    expect((await db.events()).findLast((event) => event.reason === 'Rebuild')?.message).toMatch(reason),
  );
}

const inTurn = sharing(({ create }) => create());

describe('a replica that cannot rejoin', () => {
  inTurn('that was interrupted between its clone and its first start follows the primary', async ({ db }) => {
    const { primary, replica } = await db.pair();
    const source = await db.psql(replica, 'SHOW primary_conninfo');
    await db.annotate({ 'howdah.dev/pause': 'maintenance' });
    await db.shows({ step: expect.stringMatching(/^Paused for maintenance/) });
    await db.exec(replica, ['bash', '-c', 'pg_ctl stop && rm -r "$PGDATA" && howdah-clone --connstring="$0"', source]);
    await db.annotate({ 'howdah.dev/pause': null });
    const replayed = await eventually(() => db.psql(replica, 'SELECT pg_last_wal_replay_lsn()'));
    expect(await db.psql(primary, `SELECT '${replayed}' <= pg_current_wal_lsn()`)).toBe('t');
    await db.query('CREATE TABLE rows AS SELECT 1');
    await eventually(async () => expect(await db.psql(replica, 'TABLE rows')).toBe('1'));
  });

  inTurn(
    "is rebuilt when its volume is lost, and a primary's deleted volume goes only after a switchover",
    async ({ db, startWriter }) => {
      const { primary, replica } = await db.pair();
      const [writer, claim] = [await startWriter(db), await db.claimOf(replica)];
      await db.annotate({ 'howdah.dev/pause': 'reconcile' });
      await db.shows({ state: 'Paused' });
      await remove('PersistentVolumeClaim', db.namespace, claim);
      await remove('Pod', db.namespace, `${replica}-0`);
      await eventually(async () => expect(await db.get('PersistentVolumeClaim', claim)).toBeUndefined());
      await db.annotate({ 'howdah.dev/pause': 'false' });
      await rebuiltBecause(db, /its volume is gone/);
      await db.ready();

      const steps = await db.watchSteps();
      await remove('PersistentVolumeClaim', db.namespace, await db.claimOf(primary));
      await eventually(async () =>
        expect(await steps()).toEqual([`Switchover ${primary}`, `Rebuild ${primary}`, `Restart ${primary}`]),
      );
      await db.ready();
      expect(await writer.lostRows()).toEqual([]);
    },
  );

  inTurn(
    "holds a bounded part of the primary's disk while it is away, and is rebuilt when its WAL is gone",
    async ({ db }) => {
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
    },
  );

  inTurn('is rebuilt when it has diverged and the rewind fails', async ({ db }) => {
    const { primary, replica } = await db.pair();
    // pg_rewind stops at a directory that it cannot read.
    await db.exec(replica, ['mkdir', '--mode=0', '/data/pgdata/locked']);
    await db.psql(replica, 'SELECT pg_promote()');
    await rebuiltBecause(db, /diverged/);
    expect(await db.ready()).toMatchObject({ primary });
  });

  inTurn('is rebuilt when its rewind is killed half way', async ({ db }) => {
    const { primary, replica } = await db.pair();
    await db.annotate({ 'howdah.dev/pause': 'maintenance' });
    await db.shows({ step: expect.stringMatching(/^Paused for maintenance/) });
    await db.psql(replica, 'SELECT pg_promote()');
    await db.psql(primary, 'SET synchronous_commit = local; CREATE TABLE later AS SELECT 1');
    const table = `/data/pgdata/${await db.psql(primary, "SELECT pg_relation_filepath('later')")}`;
    // pg_rewind waits for good when it opens this.
    await db.exec(replica, ['mkfifo', table]);
    await db.annotate({ 'howdah.dev/pause': null });
    const killRewind = `find /data/pgdata/base -newer /data/rewinding | grep . && rm ${table} && pkill -KILL pg_rewind`;
    await eventually(() => db.exec(replica, ['bash', '-c', killRewind]));
    await rebuiltBecause(db, /cannot be read/);
    expect(await db.ready()).toMatchObject({ primary });
    expect(await db.psql(replica, 'TABLE later')).toBe('1');
  });
});
