import { describe, expect } from 'vitest';
import { withEnv } from '../../support/database.ts';
import { eventually } from '../../support/kube.ts';
import { test } from '../../support/sandbox.ts';

const BULK = 'CREATE TABLE bulk (filler text); ALTER TABLE bulk ALTER filler SET STORAGE EXTERNAL';
const TEN_MEGABYTES = "INSERT INTO bulk SELECT repeat('x', 1000000) FROM generate_series(1, 10)";
const megabytes = async (db, instance, column) =>
  Number((await db.exec(instance, ['df', '-m', `--output=${column}`, '/data'])).split('\n')[1]);

describe('disks', () => {
  test('when they are full, a larger size is all that it takes', async ({ create }) => {
    const db = await create({ storage: { size: '320Mi' } });
    const { primary } = await db.ready();
    await db.query(BULK);
    let batches = 0;
    const fill = async () => {
      for (; batches < 40; batches++) await db.queryOnce(TEN_MEGABYTES);
    };
    await expect(fill()).rejects.toThrow(/No space left|terminated/);
    // What is left goes to WAL, until PostgreSQL itself stops.
    const moreWAL = "SELECT pg_logical_emit_message(true, 'x', repeat('x', 15000000));".repeat(12);
    await db.exec(primary, ['bash', '-c', 'cat /dev/zero >/data/last-bytes; true']);
    await expect(db.psql(primary, moreWAL)).rejects.toThrow(
      /No space left|closed the connection|recovery|connection to server/,
    );
    await db.shows({ Ready: 'False', step: expect.stringMatching(/disk of db-\d is full/) });

    await db.change({ storage: { size: '1Gi' } });
    const [{ count }] = await db.query('SELECT count(*)::int FROM bulk');
    expect(count).toBeGreaterThanOrEqual(batches * 10);
    await db.query(TEN_MEGABYTES);
  });

  test('a size and a template that change together both finish, on storage that needs a remount', async ({
    create,
    startWriter,
  }) => {
    const db = await create({ storage: { size: '400Mi', className: 'local-remount' } });
    await db.ready();
    const writer = await startWriter(db);
    await db.change({ storage: { size: '800Mi' }, ...withEnv('yes') });
    expect(await db.volumes()).toEqual(['db-1 local-remount 800Mi', 'db-2 local-remount 800Mi']);
    for (const name of ['db-1', 'db-2']) {
      expect(await megabytes(db, name, 'size')).toBeGreaterThan(700);
      expect(await db.exec(name, ['printenv', 'EDIT'])).toBe('yes');
    }
    const steps = await db.change({ storage: { size: '900Mi' } });
    expect(steps.map((step) => step.split(' ')[0])).toEqual(['Restart', 'Switchover', 'Restart']);
    expect(await db.volumes()).toEqual(['db-1 local-remount 900Mi', 'db-2 local-remount 900Mi']);
    expect(await writer.lostRows()).toEqual([]);
  });

  test('growTo grows a disk before it fills, as far as it allows, and a new instance starts at that size', async ({
    create,
  }) => {
    const db = await create({ instances: 1, storage: { size: '400Mi', growTo: '560Mi' } });
    await db.ready();
    await db.query(BULK);
    const size = await megabytes(db, 'db-1', 'size');
    while ((await megabytes(db, 'db-1', 'used')) < size * 0.75) await db.query(TEN_MEGABYTES);
    await eventually(async () => expect(await db.volumes()).toEqual(['db-1 local 560Mi']));
    while ((await megabytes(db, 'db-1', 'used')) < size + 10) await db.query(TEN_MEGABYTES);
    expect(await db.change({ instances: 2 })).toEqual([]);
    expect(await db.volumes()).toEqual(['db-1 local 560Mi', 'db-2 local 560Mi']);
  });

  test('a class that cannot expand, or a size that the data would not fit, is told and touches nothing', async ({
    create,
  }) => {
    const db = await create({ storage: { size: '700Mi', className: 'local-fixed' } });
    await db.ready();
    await db.query("CREATE TABLE bulk AS SELECT repeat('x', 1000) FROM generate_series(1, 60000)");
    const [pods, volumes] = [await db.incarnations(), await db.volumes()];
    const cases = [
      [{ size: '1Gi' }, /cannot grow to 1Gi.*local-fixed does not allow expansion/],
      [{ size: '256Mi' }, /data would not fit in 256Mi: it takes \d+Mi/],
      [{ className: 'missing' }, /storage class missing does not exist/],
    ];
    for (const [storage, complaint] of cases) {
      await db.edit({ storage });
      await db.shows({ state: 'Running', Stalled: 'True', Available: 'True', step: expect.stringMatching(complaint) });
      await db.warned(complaint);
      expect(await db.change({ storage: { size: '700Mi', className: 'local-fixed' } })).toEqual([]);
    }
    expect([await db.incarnations(), await db.volumes()]).toEqual([pods, volumes]);
  });
});
