import { describe, expect } from 'vitest';
import { attempt } from '../../support/howdah.ts';
import { eventually, remove, run } from '../../support/kube.ts';
import { commit, ROWS, rowsOf } from '../../support/rows.ts';
import { archived, backedUp, protectedBy } from '../../support/s3.ts';
import { test } from '../../support/sandbox.ts';
import { withWebhook } from '../../support/webhook.ts';

describe.concurrent('a restore', () => {
  test('in place, one that fails or is deleted loses nothing and blocks no later one', async ({
    create,
    namespace,
    startWriter,
  }) => {
    const { db } = await backedUp(create, namespace, { instances: 2 });
    await commit(db, 'a');
    const point = async (name) => db.psql((await db.status()).primary, `SELECT pg_create_restore_point('${name}')`);
    await point('early');
    await commit(db, 'b');
    await point('late');
    const time = await db.psql((await db.status()).primary, 'SELECT clock_timestamp()');
    const [{ dataID }, pods] = [await db.status(), await db.incarnations()];
    const writer = await startWriter(db);

    expect(await db.restore({ target: { name: 'never' } })).toMatch(
      /^Failed: The target was not found.*The data is as it was/,
    );
    const doomed = await db.request({ type: 'Restore', dataID });
    await db.shows({ state: 'Restoring' });
    await remove('PostgresOperation', namespace, doomed);
    await eventually(async () => expect(await db.incarnations()).toEqual(pods));
    expect(await db.ready()).toMatchObject({ dataID });
    expect(await db.volumes()).toHaveLength(2);

    // With no target, even what is committed while the volume fills is kept.
    expect(await db.restore({})).toMatch(/^Succeeded/);
    await writer.progresses();
    expect(await writer.lostRows()).toEqual([]);
    expect(await db.restore({ target: { name: 'early' } })).toMatch(/^Succeeded/);
    expect(await rowsOf(db)).toBe('a');
    await protectedBy(db);
    // That was too early. The timeline that it left is still there.
    await commit(db, 'astray');
    const [, timeline] = /^Succeeded.*give timeline: (\d+)$/.exec(await db.restore({ target: { time } }));
    expect(await db.restore({ target: { name: 'late', timeline } })).toMatch(/^Succeeded.*up to the commit at/);
    await commit(db, 'c');
    expect(await db.restore({ backup: 'oldest' })).toMatch(/^Succeeded/);
    expect(await rowsOf(db)).toBe('a b c');
  });

  test('in place with no target fails rather than lose commits that were not archived, and is undone while the instances stop', async ({
    create,
    namespace,
  }) => {
    // A slow stop, so that the test can act while the instance is stopping.
    const containers = [{ name: 'postgres', lifecycle: { preStop: { sleep: { seconds: 15 } } } }];
    const { db } = await backedUp(create, namespace, { podTemplate: { spec: { containers } } });
    await commit(db, 'unarchived');
    const archiver = await db.psql('db-1', "SELECT pid FROM pg_stat_activity WHERE backend_type = 'archiver'");
    await db.exec('db-1', ['bash', '-c', `kill -STOP ${archiver}`]);
    await commit(db, 'too');
    expect(await db.restore({})).toMatch(
      /^Failed: The latest commits did not reach the archive.*The data is as it was/,
    );
    await db.exec('db-1', ['bash', '-c', `kill -CONT ${archiver}`]);

    const { dataID } = await db.status();
    const operation = await db.request({ type: 'Restore', dataID, restore: { target: { endOfBackup: true } } });
    await eventually(async () => expect((await db.pod('db-1')).metadata.deletionTimestamp).toBeDefined());
    await remove('PostgresOperation', namespace, operation);
    expect(await db.ready()).toMatchObject({ dataID });
    expect(await rowsOf(db)).toBe('unarchived too');
  });

  test('beside the cluster gives a dropped table back, as the runbook says, and in place survives the loss of every volume', async ({
    create,
    namespace,
  }) => {
    const { db, repository } = await backedUp(create, namespace);
    await commit(db, 'dropped');
    const time = await db.psql('db-1', 'SELECT clock_timestamp()');
    await db.query('DROP TABLE rows; CREATE TABLE later AS SELECT 1 AS n');
    await archived(db, repository);
    const drill = await attempt([
      '-n',
      namespace,
      'drill',
      'db',
      '--time',
      time,
      '--query',
      'SELECT count(*) > 0 FROM rows',
    ]);
    expect(drill, drill.stdout).toMatchObject({ code: 0 });
    const rescue = await create({ instances: 1, source: { restore: { repository, target: { time } } } }, 'rescue');
    await rescue.ready();
    const copy = `kubectl -n ${namespace} exec rescue-1-0 -- pg_dump --dbname app --table rows |
      howdah -n ${namespace} psql db -- --dbname app --single-transaction --file -`;
    await run('bash', ['-o', 'pipefail', '-c', copy]);
    await rescue.delete();
    expect([await rowsOf(db), await db.query('TABLE later')]).toEqual(['dropped', [{ n: 1 }]]);

    await archived(db, repository);
    await db.annotate({ 'howdah.dev/pause': 'hibernate' });
    await db.shows({ step: expect.stringMatching(/^Hibernating/) });
    await remove('PersistentVolumeClaim', namespace, 'db-1');
    await eventually(async () => expect(await db.get('PersistentVolumeClaim', 'db-1')).toBeUndefined());
    await db.annotate({ 'howdah.dev/pause': null });
    await db.shows({ state: 'Failed', step: expect.stringMatching(/Every volume is empty/) });
    expect(await db.restore({})).toMatch(/^Succeeded/);
    expect(await rowsOf(db)).toBe('dropped');
  });

  test('and a backup and a drill finish beside a sidecar that never exits, under any UID', async ({
    create,
    namespace,
  }) => {
    const sidecar = {
      name: 'mesh',
      image: process.env.HOWDAH_POSTGRES_IMAGE,
      args: ['sleep', 'infinity'],
      securityContext: { allowPrivilegeEscalation: false, capabilities: { drop: ['ALL'] } },
    };
    const securityContext = { runAsUser: 1000650000, runAsGroup: 0, fsGroup: 1000650000 };
    const podTemplate = { spec: { securityContext } };
    const patches = { Pod: [{ op: 'add', path: '/spec/containers/0', value: sidecar }] };
    await withWebhook(namespace, patches, async () => {
      const { db } = await backedUp(create, namespace, { podTemplate });
      expect((await db.pod('db-1')).spec.containers[0].name).toBe('mesh');
      await commit(db, 'dumped');
      const { id } = await db.backUp({ type: 'logical' });
      expect(await db.operate({ type: 'Drill' })).toMatch(/^Succeeded/);
      await commit(db, 'later');
      expect(await db.restore({})).toMatch(/^Succeeded/);
      expect(await rowsOf(db)).toBe('dumped later');

      // Other data, with a system identifier of its own, which the same repository then takes.
      const { systemID } = await db.status();
      expect(await db.restore({ backup: id })).toMatch(/^Succeeded/);
      expect((await protectedBy(db)).systemID).not.toBe(systemID);
      expect(await db.operate({ type: 'Drill', query: `SELECT (${ROWS}) = 'dumped'` })).toMatch(/^Succeeded/);
    });
  });
});
