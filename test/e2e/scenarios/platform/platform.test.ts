import { describe, expect } from 'vitest';
import { Database } from '../../support/database.ts';
import { deletePrimary } from '../../support/failovers.ts';
import { apply, remove } from '../../support/kube.ts';
import { test } from '../../support/sandbox.ts';

describe('the platform', () => {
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
      [{ version: 16, image: process.env.HOWDAH_POSTGRES_IMAGE }, /image has PostgreSQL 17, but spec.version is 16/],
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
    await made[3].edit({ initdb: { locale: null, encoding: 'LATIN1' } });
    await Promise.all([made[0].ready(), made[1].ready(), made[3].ready(), made[4].delete()]);
    await expect(made[3].edit({ initdb: { encoding: 'UTF8' } })).rejects.toThrow(/fixed once the cluster has data/);
  });

  test("leaves somebody else's object alone, and goes on once it is gone", async ({ namespace }) => {
    const theirs = {
      apiVersion: 'v1',
      kind: 'Service',
      metadata: { name: 'db-rw', namespace },
      spec: { ports: [{ port: 80 }] },
    };
    await apply(theirs);
    const db = await new Database(namespace, 'db').apply({ instances: 1 });
    await db.shows({ state: 'Failed', step: expect.stringMatching(/Service db-rw exists and is not this cluster's/) });
    expect((await db.get('Service', 'db-rw')).spec.ports).toMatchObject([{ port: 80 }]);
    await remove('Service', namespace, 'db-rw');
    expect(await db.ready()).toMatchObject({ Available: 'True' });
  });
});
