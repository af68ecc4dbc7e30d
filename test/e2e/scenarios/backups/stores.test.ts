import { randomBytes } from 'node:crypto';
import { expect } from 'vitest';
import { planAndApply } from '../../support/howdah.ts';
import { eventually } from '../../support/kube.ts';
import { commit, ROWS, rowsOf } from '../../support/rows.ts';
import { notArchiving, protectedBy, switchWAL } from '../../support/s3.ts';
import { test } from '../../support/sandbox.ts';
import { putSecret } from '../../support/secrets.ts';
import { STORES } from '../../support/stores.ts';

/** A repository that will not work, and what status says of it. */
const BROKEN = {
  Azure: async (namespace, { azure, ...rest }) => {
    await putSecret(namespace, 'wrong', { AZURE_STORAGE_KEY: randomBytes(32).toString('base64') });
    return [
      { ...rest, azure: { ...azure, credentialsSecret: 'wrong' } },
      'AccessDenied',
      /refuses the key in credentialsSecret/,
    ];
  },
  'a volume': (_, repository) => [
    { ...repository, volume: { claimName: 'typo' } },
    'NoClaim',
    /claim typo does not exist/,
  ],
};

test.for(Object.keys(STORES))(
  'rows come back from %s, by every way that S3 has',
  async (store, { create, namespace }) => {
    const repository = { ...(await STORES[store](namespace)), retention: { full: 1 } };
    const db = await create({ instances: 1 });
    await db.ready();
    await commit(db, 'a');
    const [broken, cause, message] = await BROKEN[store](namespace, repository);
    const before = await db.incarnations();
    await db.edit({ backup: { repositories: [broken] } });
    await notArchiving(db, cause, message);
    expect(await db.incarnations()).toEqual(before);

    expect(await planAndApply(db, { backup: { repositories: [repository] } })).toEqual(
      repository.volume ? ['Restart db-1'] : [],
    );
    await protectedBy(db);
    const [dump, full] = [await db.backUp({ type: 'logical' }), await db.backUp()];
    await eventually(async () =>
      expect(new Set((await db.status()).repositories[0].backups.map(({ id }) => id))).toEqual(
        new Set([dump.id, full.id]),
      ),
    );
    await commit(db, 'b');
    const segment = await switchWAL(db);
    await eventually(async () => expect((await db.status()).repositories[0].lastArchivedWAL >= segment).toBe(true));

    // It shares the owner's system identifier, and must not write there.
    const copy = await create({ instances: 1, source: { restore: { backupRef: full.name } } }, 'copy');
    await copy.ready();
    expect(await rowsOf(copy)).toBe('a b');
    expect(
      await copy.operate({
        type: 'Drill',
        restore: { repository, backup: dump.id },
        query: 'SELECT count(*) = 1 FROM rows',
        database: 'app',
      }),
    ).toMatch(/^Succeeded/);
    await copy.edit({ backup: { repositories: [repository] } });
    await notArchiving(copy, 'ArchiveConflict', /belongs to the cluster/);
    await copy.delete();

    const standby = await create({ instances: 1, standby: { enabled: true, repository } }, 'standby');
    await standby.ready();
    await commit(db, 'c');
    await switchWAL(db);
    await eventually(async () => expect(await standby.psql('standby-1', ROWS)).toBe('a b c'));
  },
);

test.for(Object.keys(STORES))("Redis's keys come back from %s", async (store, { createRedis, namespace }) => {
  const [repository, lone] = [await STORES[store](namespace), { instances: 1, sentinels: { instances: 1 } }];
  const [broken] = await BROKEN[store](namespace, repository);
  const group = await createRedis({ ...lone, backup: { repositories: [repository, { ...broken, name: 'broken' }] } });
  await group.ready();
  await (await group.connect()).set('key', 'kept');
  const { name, phase, message } = await group.backUp();
  expect(phase, message).toBe('Succeeded');
  expect(await group.backUp({ repository: 'broken' })).toMatchObject({
    phase: 'Failed',
    message: expect.stringMatching(/claim typo does not|403|Authorization/),
  });
  expect(await group.operate({ type: 'Drill' })).toMatch(/^Succeeded.*1 keys/);
  const copy = await createRedis({ ...lone, source: { restore: { backupRef: name } } }, 'copy');
  await copy.ready();
  expect(await (await copy.connect()).get('key')).toBe('kept');
});
