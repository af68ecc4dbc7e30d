import { describe, expect } from 'vitest';
import { eventually } from '../../support/kube.ts';
import { commit, ROWS } from '../../support/rows.ts';
import { archived, notArchiving, objectsUnder, protectedBy, repositoryIn, switchWAL } from '../../support/s3.ts';
import { test } from '../../support/sandbox.ts';

/** Each has rows that do not compress, and so is an upload that a link can hold back. */
const segments = (count) =>
  `SELECT pg_logical_emit_message(false, '', string_agg(gen_random_uuid()::text, '')) FROM generate_series(1, 20000);
   SELECT pg_switch_wal();`.repeat(count);
const UNARCHIVED = "SELECT count(*) FROM pg_ls_archive_statusdir() WHERE name LIKE '%.ready'";

describe('a backlog', () => {
  test('is told of with the time that the disk lasts, and grows the disk before any WAL is given up', async ({
    create,
    namespace,
    link,
  }) => {
    const repository = await repositoryIn(namespace, 'main', { s3: { endpoint: link.endpoint } });
    const storage = { size: '800Mi', growTo: '1200Mi' };
    const db = await create({ instances: 1, storage, backup: { repositories: [repository] } });
    await protectedBy(db);
    link.cut();
    await db.psql('db-1', segments(10));
    await notArchiving(db, 'Unreachable', /Mi of WAL waits.*the disk lasts about \d+ \w+\. Unless the disk grows/);
    const [{ backlog }] = (await db.status()).repositories;
    expect(backlog).toMatchObject({ bytes: backlog.segments * 2 ** 24, diskFullAt: expect.any(String) });

    const used = async () => Number.parseInt(await db.exec('db-1', ['sh', '-c', 'df --output=pcent /data | tail -1']));
    while ((await used()) < 72) await db.psql('db-1', segments(1));
    await eventually(async () => expect(await used()).toBeLessThan(60));
    await db.psql('db-1', segments(10));
    link.state = 'up';
    await archived(db, repository);
    await eventually(async () => expect((await protectedBy(db)).repositories[0].backlog).toBeUndefined());
    expect((await db.status()).repositories).toMatchObject([{ backupCount: 1, gaps: [] }]);
  });

  test("holds up no switchover or restart, leaves no gap, fails no standby's backup, and is sent before hibernation", async ({
    create,
    namespace,
    link,
  }) => {
    const repository = await repositoryIn(namespace, 'main', { s3: { endpoint: link.endpoint } });
    const db = await create({
      storage: { size: '2Gi' },
      parameters: { wal_keep_size: '16MB' },
      backup: { repositories: [repository], from: 'standby' },
    });
    await protectedBy(db);
    const { primary, replica } = await db.pair();
    link.holdUploads();
    await db.psql(primary, segments(1));
    await commit(db, 'unsent');
    const unsent = await switchWAL(db);
    // The successor has nothing to send in its place.
    await eventually(async () => {
      await db.psql(primary, `${segments(1)} CHECKPOINT`);
      expect(
        await db.psql(replica, `CHECKPOINT; SELECT FROM pg_ls_waldir() WHERE name = '${unsent}'; \\echo :ROW_COUNT`),
      ).toBe('0');
    });
    expect(await db.operate({ type: 'Switchover' })).toMatch(/^Succeeded/);
    expect(await db.operate({ type: 'Restart', instance: primary })).toMatch(/^Succeeded/);
    expect(await db.exec(primary, ['ls', '/data/leftovers'])).toContain(unsent);
    const backup = await db.request({ type: 'incremental' }, 'PostgresBackup');

    link.state = 'up';
    expect(await db.outcome(backup, 'PostgresBackup')).toMatchObject({ phase: 'Succeeded', instance: primary });
    await commit(db, 'later');
    await archived(db, repository);
    await eventually(async () => expect(await db.exec(primary, ['ls', '/data/leftovers'])).not.toMatch(/^\w{24}$/m));
    // Status lists a backup only once the repository has been read again.
    await db.shows({ repositories: [{ backupCount: 2 }] });
    expect((await protectedBy(db)).repositories[0].gaps).toEqual([]);
    expect((await db.events()).map(({ reason }) => reason)).not.toContain('ArchiveGap');
    for (const from of ['oldest', 'latest'])
      expect(
        await db.operate({ type: 'Drill', restore: { backup: from }, query: `SELECT (${ROWS}) = 'unsent later'` }),
      ).toMatch(/^Succeeded/);

    link.holdUploads();
    await db.psql(replica, segments(4));
    const last = await switchWAL(db);
    expect(Number(await db.psql(replica, UNARCHIVED))).toBeGreaterThan(3);
    await db.annotate({ 'howdah.dev/pause': 'hibernate' });
    await eventually(async () => expect(await db.exec(replica, ['pg_controldata'])).toMatch(/state: +shut down/));
    link.state = 'up';
    await eventually(async () => expect(await db.children('Pod')).toEqual([]));
    expect(Object.keys(await objectsUnder(`${repository.s3.path}/archive`)).join()).toContain(last);
  });
});
