import { expect } from 'vitest';
import { eventually, list, remove } from '../../support/kube.ts';
import { commit, ROWS, rowsOf } from '../../support/rows.ts';
import {
  archived,
  notArchiving,
  objectsUnder,
  protectedBy,
  repositoryIn,
  switchWAL,
  writeObject,
} from '../../support/s3.ts';
import { test } from '../../support/sandbox.ts';

test('an archive brings a lost cluster back from the same manifest, which then takes it over', async ({
  create,
  namespace,
}) => {
  const repository = await repositoryIn(namespace);
  const spec = {
    instances: 1,
    backup: { repositories: [repository] },
    source: { restore: { repository, ifEmpty: 'initialize' } },
  };
  const db = await create({ ...spec, deletionPolicy: { volumes: 'Delete' } });
  const lost = await protectedBy(db);
  await commit(db, 'before');
  await archived(db, repository);
  await db.delete();
  for (const { metadata } of await list('PostgresBackup', namespace))
    await remove('PostgresBackup', namespace, metadata.name);
  await eventually(async () => expect(await list('PersistentVolumeClaim', namespace)).toEqual([]));
  expect((await list('Secret', namespace)).map(({ metadata }) => metadata.name)).toEqual(['backup-key', 's3', 's3-ca']);

  await db.apply(spec);
  await notArchiving(db, 'AwaitingTakeover', /no WAL for 90 s/);
  expect(await rowsOf(db)).toBe('before');
  await commit(db, 'after');
  const { dataID, systemID } = await protectedBy(db);
  expect([systemID === lost.systemID, dataID === lost.dataID]).toEqual([true, false]);
  await archived(db, repository);
  const query = `SELECT (${ROWS}) = 'before after'`;
  expect(await db.operate({ type: 'Drill', restore: { backup: 'oldest' }, query })).toMatch(/^Succeeded/);

  // Its kept volumes carry on too, as the same data.
  await db.delete();
  await db.apply(spec);
  expect(await protectedBy(db)).toMatchObject({ dataID });
  // A push that has read the marker goes on to its end, so none may be under way.
  await commit(db, 'kept');
  await archived(db, repository);

  const marker = { namespace, name: 'db', uid: 'another', takenFrom: (await db.resource()).metadata.uid };
  await writeObject(`${repository.s3.path}/howdah.owner`, JSON.stringify(marker));
  const before = await objectsUnder(repository.s3.path);
  await commit(db, 'unarchived');
  await switchWAL(db);
  await notArchiving(db, 'ArchiveConflict', /has taken it over/);
  expect(await objectsUnder(repository.s3.path)).toEqual(before);
});
