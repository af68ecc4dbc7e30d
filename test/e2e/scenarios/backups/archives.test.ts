import { describe, expect } from 'vitest';
import { Database } from '../../support/database.ts';
import { eventually, list, remove } from '../../support/kube.ts';
import { commit, ROWS, rowsOf } from '../../support/rows.ts';
import { archived, objectsUnder, protectedBy, repositoryIn, switchWAL, writeObject } from '../../support/s3.ts';
import { test } from '../../support/sandbox.ts';
import { putSecret, secretTexts } from '../../support/secrets.ts';

const archiving = (db, reason, message) =>
  eventually(async () =>
    expect((await db.status()).conditions.find(({ type }) => type === 'Archiving')).toMatchObject({
      status: 'False',
      reason,
      message: expect.stringMatching(message),
    }),
  );

const idsIn = (db, expected) =>
  eventually(async () => expect((await db.status()).repositories[0].backups.map(({ id }) => id)).toEqual(expected));

describe.concurrent('an archive', () => {
  test("that is another cluster's stays untouched, even by a clone that is deleted with its backups", async ({
    create,
    namespace,
  }) => {
    const repository = await repositoryIn(namespace);
    const backup = { repositories: [repository] };
    const db = await create({ instances: 1, backup, parameters: { archive_timeout: 0 } });
    await protectedBy(db);
    await archived(db, repository);
    const before = await objectsUnder(repository.s3.path);
    for (const [name, source] of [
      ['clone', { restore: { repository } }],
      ['stranger', undefined],
    ]) {
      const other = await create({ instances: 1, backup, source, deletionPolicy: { backups: 'Delete' } }, name);
      await archiving(other, 'ArchiveConflict', new RegExp(`belongs to the cluster ${namespace}/db`));
      await other.shows({ state: 'Running', Available: 'True', Ready: 'False', Stalled: 'True' });
      await commit(other, 'mine');
      await switchWAL(other);
      const { message } = await other.outcome(await other.request({}, 'PostgresBackup'), 'PostgresBackup');
      expect(message).toMatch(/belongs to the cluster/);
      await other.delete();
    }
    expect(await objectsUnder(repository.s3.path)).toEqual(before);
  });

  test('that is unreachable is told of, holds up no other, and has a gap once WAL was dropped', async ({
    create,
    namespace,
    link,
  }) => {
    const far = await repositoryIn(namespace, 'far', { s3: { endpoint: link.endpoint } });
    const near = await repositoryIn(namespace, 'near', { compression: 'lz4', encryptionSecret: undefined });
    const db = await create({ instances: 1, backup: { repositories: [far, near] } });
    await protectedBy(db);
    link.cut();
    await commit(db, 'queued');
    await archived(db, near);
    await archiving(db, 'Unreachable', /WAL is not archived.*unreachable/);
    await db.warned(/WAL is not archived/);
    link.state = 'up';
    expect((await protectedBy(db)).repositories.map(({ gaps }) => gaps)).toEqual([[], []]);
    await archived(db, far);

    link.cut();
    // More than the whole disk.
    for (let round = 0; round < 34; round++) {
      await db.psql('db-1', 'INSERT INTO rows (name) VALUES (NULL); CHECKPOINT');
      await archived(db, near);
    }
    await archiving(db, 'Unreachable', /WAL is being dropped.*gap in recovery/);
    await commit(db, 'after');
    link.state = 'up';
    await db.warned(/The repository far lacks WAL from \S+ to \S+/);
    const { repositories } = await protectedBy(db);
    expect(repositories).toMatchObject([
      { backupCount: 2, gaps: [{ to: expect.any(String) }] },
      { backupCount: 1, gaps: [] },
    ]);
    expect(repositories[0].recoverableFrom > repositories[0].backups[1].startedAt).toBe(true);
    await archived(db, near);
    const drill = (name, backup) =>
      db.operate({
        type: 'Drill',
        restore: { repository: { name }, backup },
        query: `SELECT (${ROWS}) = 'queued after'`,
      });
    expect(await drill('far', 'oldest')).toMatch(/^Failed.*missing or damaged/);
    expect(await drill('far', 'latest')).toMatch(/^Succeeded/);
    expect(await drill('near', 'oldest')).toMatch(/^Succeeded/);
    expect(
      Object.keys(await objectsUnder(`${near.s3.path}/archive`)).filter((name) => name.endsWith('.lz4')).length,
    ).toBeGreaterThan(30);
  });

  test('brings a lost cluster back from the same manifest, which then takes it over', async ({ create, namespace }) => {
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
    expect((await list('Secret', namespace)).map(({ metadata }) => metadata.name)).toEqual([
      'backup-key',
      's3',
      's3-ca',
    ]);

    await db.apply(spec);
    await archiving(db, 'AwaitingTakeover', /no WAL for 90 s/);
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
    await archiving(db, 'ArchiveConflict', /has taken it over/);
    expect(await objectsUnder(repository.s3.path)).toEqual(before);
  });

  test('names a wrong key, bucket or passphrase, and takes new credentials, or none, with no restart', async ({
    create,
    namespace,
  }) => {
    const repository = await repositoryIn(namespace);
    const db = await create({ instances: 1, backup: { repositories: [repository] } });
    await protectedBy(db);
    const [pods, keys] = [await db.incarnations(), await secretTexts(namespace, 's3')];
    const use = (edited) => db.edit({ backup: { repositories: edited } });

    await putSecret(namespace, 's3', { ...keys, AWS_ACCESS_KEY_ID: 'revoked' });
    await archiving(db, 'AccessDenied', /does not know the access key/);
    await commit(db, 'meanwhile');
    await switchWAL(db);
    await putSecret(namespace, 's3', { ...keys, AWS_SECRET_ACCESS_KEY: `${keys.AWS_SECRET_ACCESS_KEY}\n` });
    await protectedBy(db);
    await use([{ ...repository, s3: { ...repository.s3, bucket: 'nowhere' } }]);
    await archiving(db, 'NoSuchBucket', /bucket does not exist/);
    await putSecret(namespace, 'other-key', { passphrase: 'other' });
    await use([{ ...repository, encryptionSecret: 'other-key' }]);
    await archiving(db, 'WrongPassphrase', /cannot be decrypted/);
    await use([repository]);
    await protectedBy(db);
    expect(await db.operate({ type: 'Drill', query: `SELECT (${ROWS}) = 'meanwhile'` })).toMatch(/^Succeeded/);

    await use([]);
    expect((await db.ready()).repositories).toBeUndefined();
    await eventually(async () => expect(await db.get('Secret', 'db.remotes')).toBeUndefined());
    expect(await db.psql('db-1', 'SHOW archive_command')).toBe('/bin/true');
    expect(await db.incarnations()).toEqual(pods);
    const logs = JSON.stringify([await db.events(), await db.resource()]);
    expect(logs).not.toContain(keys.AWS_SECRET_ACCESS_KEY);
  });

  test('keeps what retention says, and Delete removes nothing beside it', async ({ create, namespace }) => {
    const repository = await repositoryIn(namespace, 'main', { retention: { full: 2 } });
    const { path } = repository.s3;
    const beside = [`${path}/notes.txt`, `${path}/backup/other/file`, `${path}2/howdah.owner`];
    for (const name of beside) await writeObject(name, 'not ours');
    const db = await create({
      instances: 1,
      backup: { repositories: [repository] },
      deletionPolicy: { backups: 'Delete' },
    });
    await protectedBy(db);
    const take = async (...types) => {
      const ids = [];
      for (const type of types) ids.push((await db.backUp({ type })).id);
      return ids;
    };
    const ids = await take('differential', 'logical', 'full', 'incremental', 'full', 'logical', 'logical');
    await idsIn(db, ids.slice(2));
    await db.edit({ backup: { repositories: [{ ...repository, retention: { days: 1 } }] } });
    await idsIn(db, [...ids.slice(2), ...(await take('full', 'logical'))]);
    await db.edit({ backup: { repositories: [{ ...repository, retention: { full: 1 } }] } });
    await commit(db, 'last');
    const kept = await take('full', 'logical');
    await idsIn(db, kept);

    const retain = async (full) => {
      await db.edit({ backup: { repositories: [{ ...repository, retention: { full } }] } });
      const inPod = () => db.exec('db-1', ['cat', '/etc/howdah/remotes/remotes.json']);
      await eventually(async () => expect(await inPod()).toContain(`"repo1-retention-full":${full}`));
    };
    const checkpointer = await db.psql('db-1', "SELECT pid FROM pg_stat_activity WHERE backend_type = 'checkpointer'");
    await db.exec('db-1', ['bash', '-c', `kill -STOP ${checkpointer}`]);
    const underWay = await db.request({ type: 'full' }, 'PostgresBackup');
    await db.shows({ step: expect.stringMatching(/Backing up: Waiting for a checkpoint/) });
    await retain(2);
    await db.exec('db-1', ['bash', '-c', `kill -CONT ${checkpointer}`]);
    kept.push((await db.outcome(underWay, 'PostgresBackup')).backup.id);
    await idsIn(db, kept);

    await retain(1);
    const locking = db.psql('db-1', 'BEGIN; LOCK pg_largeobject_metadata; SELECT pg_sleep(300)').catch(() => undefined);
    const sleeper = "FROM pg_stat_activity WHERE wait_event = 'PgSleep'";
    await eventually(async () => expect(await db.psql('db-1', `SELECT count(*) ${sleeper}`)).toBe('1'));
    const dumping = await db.request({ type: 'logical' }, 'PostgresBackup');
    await eventually(async () =>
      expect(await db.psql('db-1', 'SELECT count(*) FROM pg_locks WHERE NOT granted')).toBe('1'),
    );
    await retain(2);
    await db.psql('db-1', `SELECT pg_cancel_backend(pid) ${sleeper}`);
    await locking;
    await idsIn(db, [...kept, (await db.outcome(dumping, 'PostgresBackup')).backup.id]);
    expect(await db.operate({ type: 'Drill', query: `SELECT (${ROWS}) = 'last'` })).toMatch(/^Succeeded/);

    await remove('PostgresCluster', namespace, 'db');
    await remove('Secret', namespace, 's3');
    await eventually(async () => expect(await db.resource()).toBeUndefined());
    expect(new Set(Object.keys(await objectsUnder(namespace)))).toEqual(new Set(beside));
  });

  test('gets a backup that a switchover cut short, and the WAL that a lost primary never sent', async ({
    create,
    namespace,
    link,
  }) => {
    const repository = await repositoryIn(namespace, 'main', { s3: { endpoint: link.endpoint } });
    const db = await create({ backup: { repositories: [repository] }, storage: { size: '1Gi' } });
    await protectedBy(db);
    await commit(db, 'a');
    await db.query('CREATE TABLE bulk AS SELECT gen_random_uuid() FROM generate_series(1, 500000)');
    await archived(db, repository);
    const { primary, replica } = await db.pair();
    link.state = 'slow';
    const name = await db.request({}, 'PostgresBackup');
    await db.shows({ step: expect.stringMatching(/Backing up: (Waiting for a checkpoint|Copied)/) });
    const switchover = await db.request({ type: 'Switchover' });
    await db.shows({ primary: replica });
    link.state = 'up';
    expect(await db.outcome(switchover)).toMatchObject({ phase: 'Succeeded' });
    expect(await db.outcome(name, 'PostgresBackup')).toMatchObject({ phase: 'Succeeded', instance: replica });

    await db.shows({ Redundant: 'True' });
    link.cut();
    await commit(db, 'unsent');
    await switchWAL(db);
    await commit(db, 'b');
    await remove('PersistentVolumeClaim', namespace, replica);
    await remove('Pod', namespace, `${replica}-0`, { gracePeriodSeconds: 1 });
    await db.shows({ primary });
    link.state = 'up';
    expect((await protectedBy(db)).repositories[0].gaps).toEqual([]);
    await archived(db, repository);
    const copy = await new Database(namespace, 'copy').apply({
      instances: 1,
      storage: { size: '1Gi' },
      source: { restore: { repository, backup: 'oldest' } },
    });
    await copy.ready();
    expect(await rowsOf(copy)).toBe('a unsent b');
  });
});
