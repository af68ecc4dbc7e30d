import { describe, expect } from 'vitest';
import { eventually, patch, remove, throughout } from '../../support/kube.ts';
import { test } from '../../support/sandbox.ts';

const uids = (objects) => objects.map(({ metadata }) => metadata.uid);

describe('identity', () => {
  test('a cluster made again opens its kept volumes whole, a stale one among them', async ({ create }) => {
    const db = await create({
      replication: { mode: 'asynchronous' },
      podTemplate: { spec: { terminationGracePeriodSeconds: 2 } },
    });
    const { primary, dataID } = await db.ready();
    const { password } = await db.secret();
    await db.query('CREATE TABLE kept AS SELECT 1 AS n');

    // Make db-1, which would be tried first, the stale one: a replica on the same timeline and checkpoint.
    if (primary === 'db-1') await db.operate({ type: 'Switchover' });
    await db.psql('db-2', 'CHECKPOINT');
    await eventually(async () => expect(await db.psql('db-1', 'CHECKPOINT; TABLE kept')).toBe('1'));
    await db.holdBack('db-1', 'db-2');
    await db.psql('db-2', 'INSERT INTO kept VALUES (2)');
    // Neither shuts down cleanly, so only the WAL tells them apart.
    for (const instance of ['db-1', 'db-2']) await db.exec(instance, ['bash', '-c', 'kill -STOP -1']);
    const volumes = uids(await db.children('PersistentVolumeClaim'));
    await db.delete();

    await db.apply({ instances: 3 });
    expect(await db.ready()).toMatchObject({ primary: 'db-2', dataID });
    expect(await db.query('SELECT n FROM kept ORDER BY n')).toEqual([{ n: 1 }, { n: 2 }]);
    expect((await db.secret()).password).toBe(password);
    expect(uids(await db.children('PersistentVolumeClaim'))).toEqual(expect.arrayContaining(volumes));
  });

  test("clusters a and a-1 do not collide, and their volumes are not taken for one cluster's", async ({ create }) => {
    const [a, other] = [await create({ instances: 1 }, 'a'), await create({ instances: 1 }, 'a-1')];
    const statuses = await Promise.all([a.ready(), other.ready()]);
    expect(statuses[0].dataID).not.toBe(statuses[1].dataID);
    await a.query("CREATE TABLE mine AS SELECT 'a' AS name");
    await expect(other.query('TABLE mine')).rejects.toThrow(/does not exist/);
    const { password } = await a.secret();
    await Promise.all([a.delete(), other.delete()]);

    const labels = { 'howdah.dev/cluster': 'a', 'howdah.dev/volume-of': 'a-2' };
    await patch('PersistentVolumeClaim', a.namespace, 'a-1-1', { metadata: { labels } });
    const before = await a.children('PersistentVolumeClaim');
    await a.apply({ instances: 2, deletionPolicy: { volumes: 'Delete' } });
    await a.shows({ state: 'Failed', step: expect.stringMatching(/not one cluster's/) });
    await a.delete();
    expect(await a.children('PersistentVolumeClaim')).toEqual(before);

    expect((await a.secret()).password).toBe(password);

    await a.apply({ instances: 1 });
    await a.shows({ state: 'Failed', step: expect.stringMatching(/not one cluster's/) });
    await remove('PersistentVolumeClaim', a.namespace, 'a-1-1');
    await a.ready();
    expect(await a.query('TABLE mine')).toEqual([{ name: 'a' }]);
  });

  test('the deletion of an old cluster never touches the new one', async ({ create }) => {
    const db = await create({ instances: 1, deletionPolicy: { volumes: 'Delete' } });
    await db.ready();
    await db.query('CREATE TABLE kept AS SELECT 1 AS n');
    // Its pod is held, so the old cluster's teardown is still under way when its name is taken again.
    await patch('Pod', db.namespace, 'db-1-0', { metadata: { finalizers: ['example.org/hold'] } });
    await remove('PostgresCluster', db.namespace, 'db');
    await db.shows({ state: 'Deleting' });
    await patch('PostgresCluster', db.namespace, 'db', { metadata: { finalizers: null } });
    await db.apply({ instances: 1 });
    await db.shows({ step: expect.stringMatching(/Waiting for Pod db-1-0, of an earlier cluster/) });
    await patch('Pod', db.namespace, 'db-1-0', { metadata: { finalizers: null } });

    await db.ready();
    const pods = await db.incarnations();
    // Past the time at which the old teardown would have deleted the volumes.
    await throughout(40, async () =>
      expect((await db.get('PersistentVolumeClaim', 'db-1')).metadata.deletionTimestamp).toBeUndefined(),
    );
    expect(await db.query('TABLE kept')).toEqual([{ n: 1 }]);
    expect(await db.incarnations()).toEqual(pods);
  });
});
