import { expect } from 'vitest';
import { planAndApply } from '../../support/howdah.ts';
import { eventually, remove } from '../../support/kube.ts';
import { commit, rowsOf } from '../../support/rows.ts';
import { protectedBy, repositoryIn } from '../../support/s3.ts';
import { test } from '../../support/sandbox.ts';

const walOf = async (db, instance) =>
  (await db.exec(instance, ['df', '--output=target,size', '-BM', '/data/pgdata/pg_wal/'])).split(/\s+/).slice(-2);
const claims = async (db) => (await db.volumes()).map((each) => each.split(' ')[0]);

test('a WAL volume is added, grown, lost and removed under writes', async ({ create, namespace, startWriter }) => {
  const db = await create();
  const { primary, replica } = await db.pair();
  const writer = await startWriter(db);
  expect(await planAndApply(db, { walStorage: { size: '300Mi' } })).toEqual([
    `Restart ${replica}`,
    `Switchover ${primary}`,
    `Restart ${primary}`,
  ]);
  const [place, size] = await walOf(db, replica);
  expect([place, (await walOf(db, primary))[0]]).toEqual(['/howdah/wal', '/howdah/wal']);

  expect(await planAndApply(db, { walStorage: { size: '600Mi' } })).toEqual([]);
  await eventually(async () =>
    expect(Number.parseInt((await walOf(db, replica))[1], 10)).toBeGreaterThan(Number.parseInt(size, 10) + 250),
  );

  await remove('PersistentVolumeClaim', namespace, `${primary}.wal`);
  await eventually(async () =>
    expect((await claims(db)).filter((name) => name.startsWith(primary))).toEqual([`${primary}.2`, `${primary}.2.wal`]),
  );
  await db.ready();

  expect(await planAndApply(db, { walStorage: null })).toEqual([
    `Rebuild ${primary}`,
    `Restart ${primary}`,
    `Switchover ${replica}`,
    `Rebuild ${replica}`,
    `Restart ${replica}`,
  ]);
  await eventually(async () => expect((await claims(db)).filter((name) => name.endsWith('.wal'))).toEqual([]));
  expect((await walOf(db, primary))[0]).toBe('/data');
  expect(await writer.lostRows()).toEqual([]);
});

test('a cluster with a WAL volume is restored in place, upgraded, and made again on its kept volumes', async ({
  create,
  namespace,
}) => {
  const spec = {
    instances: 1,
    walStorage: { size: '300Mi' },
    backup: { repositories: [await repositoryIn(namespace)] },
  };
  const db = await create(spec);
  await protectedBy(db);
  await commit(db, 'a');
  await db.psql('db-1', "SELECT pg_create_restore_point('mark')");
  await commit(db, 'b');
  expect(await db.restore({ target: { name: 'mark' } })).toMatch(/^Succeeded/);
  await eventually(async () => expect(await claims(db)).toEqual(['db-1.2', 'db-1.2.wal']));
  await protectedBy(db);
  await commit(db, 'c');

  await db.change({ version: 18 });
  expect(await db.psql('db-1', 'SHOW server_version')).toMatch(/^18/);
  await commit(db, 'd');
  await db.delete();
  await db.apply({ ...spec, version: 18, backup: undefined });
  await db.ready();
  expect([await rowsOf(db), (await walOf(db, 'db-1'))[0]]).toEqual(['a c d', '/howdah/wal']);
});
