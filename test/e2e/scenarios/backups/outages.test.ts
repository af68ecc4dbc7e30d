import { describe, expect } from 'vitest';
import { eventually, remove } from '../../support/kube.ts';
import { commit, ROWS } from '../../support/rows.ts';
import { archived, notArchiving, objectsUnder, protectedBy, repositoryIn, switchWAL } from '../../support/s3.ts';
import { test } from '../../support/sandbox.ts';

describe('an archive', () => {
  test('that is unreachable is told of, holds up no other, has a gap once WAL was dropped, and can be given up', async ({
    create,
    namespace,
    link,
  }) => {
    const far = await repositoryIn(namespace, 'far', { s3: { endpoint: link.endpoint } });
    const near = await repositoryIn(namespace, 'near', { compression: 'lz4', encryptionSecret: undefined });
    const db = await create({ instances: 1, storage: { size: '400Mi' }, backup: { repositories: [far, near] } });
    await protectedBy(db);
    const pods = await db.incarnations();
    link.cut();
    await commit(db, 'queued');
    await archived(db, near);
    await notArchiving(db, 'Unreachable', /WAL is not archived.*unreachable/);
    await db.warned(/WAL is not archived/);
    link.state = 'up';
    expect((await protectedBy(db)).repositories.map(({ gaps }) => gaps)).toEqual([[], []]);
    await archived(db, far);

    link.cut();
    // More than may wait on a disk of this size.
    for (let round = 0; round < 15; round++) {
      await db.psql('db-1', 'INSERT INTO rows (name) VALUES (NULL); CHECKPOINT');
      await archived(db, near);
    }
    await notArchiving(db, 'Unreachable', /WAL is being dropped.*gap in recovery/);
    await commit(db, 'after');
    link.state = 'up';
    await db.warned(/The repository far lacks WAL from \S+ to \S+/);
    const { repositories } = await protectedBy(db);
    expect(repositories).toMatchObject([
      { backupCount: 2, gaps: [{ to: expect.any(String) }] },
      { backupCount: 1, gaps: [] },
    ]);
    expect(repositories[0].recoverableFrom > repositories[0].backups[1].startedAt).toBe(true);
    expect(
      Object.keys(await objectsUnder(`${near.s3.path}/archive`)).filter((name) => name.endsWith('.lz4')).length,
    ).toBeGreaterThan(15);

    const query = 'SELECT count(*) = 17 FROM rows';
    await archived(db, near);
    expect(
      await db.operate({ type: 'Drill', restore: { repository: { name: 'near' }, backup: 'oldest' }, query }),
    ).toMatch(/^Succeeded/);

    await db.edit({ backup: { repositories: [] } });
    await eventually(async () => expect((await db.ready()).repositories).toBeUndefined());
    await eventually(async () => expect(await db.get('Secret', 'db.remotes')).toBeUndefined());
    expect(await db.psql('db-1', 'SHOW archive_command')).toBe('/bin/true');
    expect(await db.incarnations()).toEqual(pods);
  });

  test('gets a backup that a switchover cut short, and the WAL that a lost primary never sent', async ({
    create,
    namespace,
    link,
  }) => {
    const repository = await repositoryIn(namespace, 'main', { s3: { endpoint: link.endpoint } });
    const db = await create({ backup: { repositories: [repository] }, storage: { size: '1Gi' } });
    await protectedBy(db);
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
    await remove('PersistentVolumeClaim', namespace, replica);
    await remove('Pod', namespace, `${replica}-0`, { gracePeriodSeconds: 1 });
    await db.shows({ primary });
    link.state = 'up';
    expect((await protectedBy(db)).repositories[0].gaps).toEqual([]);
    await archived(db, repository);
    expect(await db.operate({ type: 'Drill', query: `SELECT (${ROWS}) = 'unsent'` })).toMatch(/^Succeeded/);
  });
});
