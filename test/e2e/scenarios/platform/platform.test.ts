import { describe, expect } from 'vitest';
import { CHILD_KINDS } from '../../../../src/api/common/objects.ts';
import { Database } from '../../support/database.ts';
import { deletePrimary } from '../../support/failovers.ts';
import { api, apply, eventually, remove } from '../../support/kube.ts';
import { test } from '../../support/sandbox.ts';

const everyChild = async (db) => (await Promise.all(CHILD_KINDS.map((kind) => db.children(kind)))).flat();

describe.concurrent('the platform', () => {
  test('the longest name, an arbitrary UID, and no huge pages', async ({ create, startWriter }) => {
    const securityContext = { runAsUser: 1000730000, runAsGroup: 0, fsGroup: 1000730000 };
    const db = await create(
      { instances: 3, parameters: { jit: false }, podTemplate: { spec: { securityContext } } },
      'n'.repeat(40),
    );
    const { primary } = await db.ready();
    expect(await db.exec(primary, ['id', '-u'])).toBe('1000730000');
    // initdb keeps, in the file that it makes, the settings that it ran with.
    const initdb = 'from howdah import account, initdb; account.become_postgres(); initdb.initdb("/tmp/trial", [])';
    await db.exec(primary, ['python3', '-c', initdb]);
    expect(await db.exec(primary, ['grep', '^huge_pages', '/tmp/trial/postgresql.conf'])).toMatch(/^huge_pages = off/);
    expect(await db.psql(primary, 'SHOW huge_pages')).toBe('off');
    const writer = await startWriter(db);
    await deletePrimary(db, writer, 'up');
    expect(await writer.lostRows()).toEqual([]);
  });

  test("children get inheritedMetadata and none of the cluster's own, and spec is never written", async ({
    create,
  }) => {
    const tracking = {
      labels: { 'app.kubernetes.io/instance': 'gitops' },
      annotations: { 'argocd.argoproj.io/tracking-id': 'gitops' },
    };
    const inheritedMetadata = { labels: { team: 'shop' }, annotations: { note: 'a: "b"\n$(c)' } };
    const db = await create(
      { inheritedMetadata, serviceAccount: { annotations: { 'example.org/role': 'reader' } } },
      'db',
      tracking,
    );
    await db.ready();
    const children = await everyChild(db);
    expect(children.length).toBeGreaterThan(15);
    for (const { metadata } of children) {
      expect(metadata).toMatchObject(inheritedMetadata);
      expect(JSON.stringify(metadata)).not.toContain('gitops');
    }
    expect((await db.get('ServiceAccount', 'db')).metadata.annotations['example.org/role']).toBe('reader');
    expect((await db.resource()).metadata.generation).toBe(1);

    const pods = await db.incarnations();
    await db.edit({ inheritedMetadata: { labels: { team: null, tier: 'gold' }, annotations: null } });
    await db.ready();
    for (const { metadata } of await everyChild(db)) {
      expect([metadata.labels.team, metadata.labels.tier, metadata.annotations.note]).toEqual([
        undefined,
        'gold',
        undefined,
      ]);
    }
    expect(await db.incarnations()).toEqual(pods);
  });

  test('a new cluster is made while many are stuck, and a stuck one clears with its cause', async ({
    namespace,
    create,
  }) => {
    const className = `late-${namespace}`;
    const stuck = await Promise.all(
      Array.from({ length: 20 }, (_, index) =>
        new Database(namespace, `stuck-${index}`).apply({
          instances: 1,
          storage: { size: '512Mi', className: index ? 'missing' : className },
        }),
      ),
    );
    const db = await create({ instances: 1 });
    await db.ready();
    for (const each of stuck) await each.shows({ state: 'Failed' });

    const storageClass = { apiVersion: 'storage.k8s.io/v1', kind: 'StorageClass', metadata: { name: className } };
    await apply({ ...storageClass, provisioner: 'howdah.local/loop', volumeBindingMode: 'WaitForFirstConsumer' });
    expect(await stuck[0].ready()).toMatchObject({ Stalled: 'False' });
    await remove('StorageClass', undefined, className);
  });

  test('a primary serves on while the API server forbids it, and a deleted ServiceAccount is survived', async ({
    create,
    startWriter,
  }) => {
    const db = await create();
    const { primary } = await db.ready();
    const [writer, timeline] = [await startWriter(db), await db.timeline()];
    await db.annotate({ 'howdah.dev/pause': 'true' });
    await db.shows({ state: 'Paused' });
    await remove('RoleBinding', db.namespace, 'db.patroni');
    // Status goes by the lock, which Patroni can no longer renew.
    await db.shows({ Available: 'False' });
    await writer.progresses();
    await db.annotate({ 'howdah.dev/pause': null });
    await db.shows({ Ready: 'True', primary });
    expect(await db.timeline()).toBe(timeline);

    const steps = await db.watchSteps();
    await remove('ServiceAccount', db.namespace, 'db');
    await eventually(async () => expect(await steps()).toHaveLength(2));
    await db.ready();
    await writer.progresses();
    expect(await writer.lostRows()).toEqual([]);
  });

  test('strict replication blocks a commit that no standby has, and the budget keeps the primary from eviction', async ({
    create,
  }) => {
    const db = await create({ replication: { mode: 'strict' } });
    const { primary } = await db.ready();
    const replica = primary === 'db-1' ? 'db-2' : 'db-1';
    const eviction = { apiVersion: 'policy/v1', kind: 'Eviction', metadata: { name: `${primary}-0` } };
    const path = `/api/v1/namespaces/${db.namespace}/pods/${primary}-0/eviction`;
    await expect(api.json({ method: 'POST', path, body: eviction })).rejects.toThrow(/disruption budget/);

    await db.query('CREATE TABLE t (n int)');
    const release = await db.holdBack(replica, primary);
    await db.shows({ Available: 'False', Redundant: 'False' });
    await expect(db.queryOnce('INSERT INTO t VALUES (1)', 'rw', { query_timeout: 3000 })).rejects.toThrow(/timeout/);
    await release();
    await db.ready();
    await db.query('INSERT INTO t VALUES (2)');
  });

  test('says which template, image, locale or spec it cannot use', async ({ create }) => {
    const cases = [
      [{ podTemplate: { spec: { nodeSelektor: {} } } }, /nodeSelektor.*not declared/],
      [
        {
          image: 'howdah.local/nothing:1',
          podTemplate: { spec: { containers: [{ name: 'postgres', imagePullPolicy: 'Never' }] } },
        },
        /howdah.local\/nothing:1.*not present/,
      ],
      [{ version: 16 }, /image has PostgreSQL 17, but spec.version is 16/],
      [{ initdb: { locale: 'xx_XX' } }, /initdb failed.*xx_XX/],
      [{ parameters: { FSYNC: false } }, /spec.parameters.FSYNC: Howdah owns fsync/],
      [{ parameters: { work_men: '1MB' } }, /unrecognized configuration parameter "work_men"/],
    ];
    const made = await Promise.all(cases.map(([spec], index) => create({ instances: 1, ...spec }, `bad-${index}`)));
    for (const [index, db] of made.entries()) {
      await db.shows({ Ready: 'False', step: expect.stringMatching(cases[index][1]) });
      await db.warned(cases[index][1]);
    }
    await made[0].edit({ podTemplate: null });
    await made[1].edit({ image: null });
    await Promise.all([made[0].ready(), made[1].ready(), made[4].delete()]);
  });
});
