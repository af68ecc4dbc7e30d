import { describe, expect } from 'vitest';
import { eventually, remove } from '../../support/kube.ts';
import { commit, ROWS } from '../../support/rows.ts';
import {
  archived,
  backedUp,
  notArchiving,
  objectsUnder,
  protectedBy,
  switchWAL,
  writeObject,
} from '../../support/s3.ts';
import { sharing } from '../../support/sandbox.ts';
import { putSecret, secretTexts } from '../../support/secrets.ts';

const inTurn = sharing((sandbox) => backedUp(sandbox, { parameters: { archive_timeout: 0 } }));

describe('an archive', () => {
  inTurn(
    "that is another cluster's stays untouched, even by a clone that is deleted with its backups",
    async ({ db, create, namespace }) => {
      const { repository } = db;
      await archived(db, repository);
      const before = await objectsUnder(repository.s3.path);
      const spec = { backup: { repositories: [repository] }, source: { restore: { repository } } };
      const clone = await create({ instances: 1, ...spec, deletionPolicy: { backups: 'Delete' } }, 'clone');
      await notArchiving(clone, 'ArchiveConflict', new RegExp(`belongs to the cluster ${namespace}/db`));
      await clone.shows({ state: 'Running', Available: 'True', Ready: 'False', Stalled: 'True' });
      await commit(clone, 'mine');
      await switchWAL(clone);
      const { message } = await clone.outcome(await clone.request({}, 'PostgresBackup'), 'PostgresBackup');
      expect(message).toMatch(/belongs to the cluster/);
      await clone.delete();
      expect(await objectsUnder(repository.s3.path)).toEqual(before);
    },
  );

  inTurn('names a wrong key or bucket, and takes new credentials with no restart', async ({ db, namespace }) => {
    const { repository } = db;
    const [pods, keys] = [await db.incarnations(), await secretTexts(namespace, 's3')];
    const use = (edited) => db.edit({ backup: { repositories: [edited] } });

    await putSecret(namespace, 's3', { ...keys, AWS_ACCESS_KEY_ID: 'revoked' });
    await notArchiving(db, 'AccessDenied', /does not know the access key/);
    await commit(db, 'meanwhile');
    await switchWAL(db);
    await putSecret(namespace, 's3', { ...keys, AWS_SECRET_ACCESS_KEY: `${keys.AWS_SECRET_ACCESS_KEY}\n` });
    await protectedBy(db);
    await use({ ...repository, s3: { ...repository.s3, bucket: 'nowhere' } });
    await notArchiving(db, 'NoSuchBucket', /bucket does not exist/);
    await putSecret(namespace, 'other', { passphrase: 'another passphrase' });
    await use({ ...repository, encryptionSecret: 'other' });
    await notArchiving(db, 'WrongPassphrase', /passphrase|encryptionSecret/);
    await use(repository);
    await protectedBy(db);
    expect(await db.operate({ type: 'Drill', query: `SELECT (${ROWS}) = 'meanwhile'` })).toMatch(/^Succeeded/);
    expect(await db.incarnations()).toEqual(pods);
    expect(JSON.stringify([await db.events(), await db.resource()])).not.toContain(keys.AWS_SECRET_ACCESS_KEY);
  });

  // It ends the cluster, and so comes last.
  inTurn('keeps what retention says, and Delete removes nothing beside it', async ({ db, namespace }) => {
    const { path } = db.repository.s3;
    const beside = [`${path}/notes.txt`, `${path}/backup/other/file`, `${path}2/howdah.owner`];
    for (const name of beside) await writeObject(name, 'not ours');
    const repositories = [{ ...db.repository, retention: { full: 1 } }];
    await db.edit({ backup: { repositories }, deletionPolicy: { backups: 'Delete' } });
    const ids = [];
    for (const type of ['differential', 'logical', 'full', 'logical']) ids.push((await db.backUp({ type })).id);
    await db.shows({ repositories: [{ backups: ids.slice(2).map((id) => ({ id })) }] });

    await remove('PostgresCluster', namespace, 'db');
    await remove('Secret', namespace, 's3');
    await eventually(async () => expect(await db.resource()).toBeUndefined());
    expect(new Set(Object.keys(await objectsUnder(namespace)))).toEqual(new Set(beside));
  });
});
