import { describe, expect } from 'vitest';
import { eventually, remove, sleep } from '../../support/kube.ts';
import { commit, rowsOf } from '../../support/rows.ts';
import { archived, backedUp, protectedBy } from '../../support/s3.ts';
import { sharing, test } from '../../support/sandbox.ts';
import { withWebhook } from '../../support/webhook.ts';

/** So that a test can act while the instance is stopping. */
const SLOW_STOP = { name: 'postgres', lifecycle: { preStop: { sleep: { seconds: 8 } } } };
const inTurn = sharing((sandbox) => backedUp(sandbox, { podTemplate: { spec: { containers: [SLOW_STOP] } } }));

describe('a restore', () => {
  inTurn('in place is undone while the instances stop', async ({ db, namespace }) => {
    await commit(db, 'kept');
    const { dataID } = await db.status();
    const operation = await db.request({ type: 'Restore', dataID, restore: { target: { endOfBackup: true } } });
    await eventually(async () => expect((await db.pod('db-1')).metadata.deletionTimestamp).toBeDefined());
    await remove('PostgresOperation', namespace, operation);
    expect(await db.ready()).toMatchObject({ dataID });
    expect(await rowsOf(db)).toBe('kept');
  });

  inTurn('in place has the last commit, though the stop outlasts the lock', async ({ db }) => {
    const launcher = "SELECT pid FROM pg_stat_activity WHERE backend_type = 'logical replication launcher'";
    const pid = await db.psql('db-1', launcher);
    // The postmaster waits for it.
    await db.exec('db-1', ['kill', '-STOP', pid]);
    await commit(db, 'last');
    const restoring = db.restore({});
    await eventually(() => db.exec('db-1', ['grep', 'stopping', '/data/pgdata/postmaster.pid']), 240);
    await sleep(22_000);
    await db.exec('db-1', ['kill', '-CONT', pid]);
    expect(await restoring).toMatch(/^Succeeded/);
    expect(await rowsOf(db)).toMatch(/last$/);
  });

  inTurn('in place survives the loss of every volume', async ({ db, namespace }) => {
    const { repository } = db;
    await commit(db, 'archived');
    await archived(db, repository);
    const claim = await db.claimOf('db-1');
    await db.annotate({ 'howdah.dev/pause': 'hibernate' });
    await db.shows({ step: expect.stringMatching(/^Hibernating/) });
    await remove('PersistentVolumeClaim', namespace, claim);
    await eventually(async () => expect(await db.get('PersistentVolumeClaim', claim)).toBeUndefined());
    await db.annotate({ 'howdah.dev/pause': null });
    await db.shows({ state: 'Failed', step: expect.stringMatching(/Every volume is empty/) });
    expect(await db.restore({})).toMatch(/^Succeeded/);
    expect(await rowsOf(db)).toBe('archived');
  });

  test('and a backup and a drill finish beside a sidecar that never exits, under any UID', async ({
    sandbox,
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
      const db = await backedUp(sandbox, { podTemplate });
      expect((await db.pod('db-1')).spec.containers[0].name).toBe('mesh');
      await commit(db, 'dumped');
      const { id } = await db.backUp({ type: 'logical' });
      expect(await db.operate({ type: 'Drill' })).toMatch(/^Succeeded/);
      await commit(db, 'later');

      // Other data, with a system identifier of its own, which the same repository then takes.
      const { systemID } = await db.status();
      expect(await db.restore({ backup: id })).toMatch(/^Succeeded/);
      expect((await protectedBy(db)).systemID).not.toBe(systemID);
      expect(await rowsOf(db)).toBe('dumped');
    });
  });
});
