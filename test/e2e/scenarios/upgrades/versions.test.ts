import { expect } from 'vitest';
import { allStream } from '../../support/failovers.ts';
import { eventually, remove } from '../../support/kube.ts';
import { commit, rowsOf } from '../../support/rows.ts';
import { archived, backedUp } from '../../support/s3.ts';
import { test } from '../../support/sandbox.ts';
import { putSecret } from '../../support/secrets.ts';
import { imageNamed, serverVersion } from '../../support/versions.ts';

const withExtensions = (...names) => ({
  roles: [{ name: 'app', memberOf: ['pg_monitor'] }],
  databases: [{ name: 'app', owner: 'app', extensions: names.map((name) => ({ name })) }],
});

test.for([15, 16, 18])(
  '%i is created, fails over, is backed up and is restored',
  async (version, { create, namespace }) => {
    // conda-forge builds 16 without lz4 and zstd.
    const [parameters, repository] = version === 16 ? [{ wal_compression: 'pglz' }, { compression: 'gz' }] : [{}, {}];
    const spec = { version, instances: 2, monitoring: {}, parameters, ...withExtensions('pg_stat_statements') };
    const db = await backedUp({ create, namespace }, spec, repository);
    expect(await serverVersion(db)).toBe(version);
    await commit(db, 'a');
    const { primary } = await allStream(db, 2);
    await remove('Pod', db.namespace, `${primary}-0`);
    await eventually(async () => expect((await db.ready()).primary).not.toBe(primary));
    await db.backUp({ type: 'incremental' });
    await db.backUp({ type: 'logical' });
    await commit(db, 'b');
    await archived(db, db.repository);
    const source = { restore: { repository: db.repository } };
    const copy = await create({ version, instances: 1, parameters, source }, 'copy');
    await copy.ready();
    expect(await rowsOf(copy)).toBe('a b');
  },
);

test('an extension that the image lacks is named, and works once the full variant is in place', async ({ create }) => {
  const extensions = ['pg_cron', 'postgis', 'pg_partman', 'pg_repack', 'hypopg', 'pg_trgm'];
  const db = await create({
    version: 18,
    instances: 1,
    parameters: { work_mem: '7MB' },
    ...withExtensions(...extensions),
  });
  const { databases } = await db.shows({
    Available: 'True',
    step: expect.stringMatching(/"pg_cron" is not available/),
  });
  expect(databases[0].problem.match(/(?<=extension ")\w+/g)).toEqual(extensions.slice(0, -1));
  expect(await db.query("SELECT current_setting('work_mem'), similarity('a', 'a')")).toEqual([
    { current_setting: '7MB', similarity: 1 },
  ]);

  const pods = await db.incarnations();
  await db.edit({ image: process.env.HOWDAH_POSTGRES_IMAGE });
  await db.shows({
    Stalled: 'True',
    step: expect.stringMatching(/has PostgreSQL 17, but version is 18, so no instance/),
  });
  await eventually(async () => expect(await db.incarnations()).toEqual(pods));

  await db.change({
    image: imageNamed('18_FULL'),
    replication: { slots: [{ name: 'cdc', database: 'app', plugin: 'wal2json' }] },
  });
  await db.psql('db-1', "CREATE TABLE ticks (n int); SELECT cron.schedule('1 second', 'INSERT INTO ticks VALUES (1)')");
  await eventually(async () =>
    expect(await db.psql('db-1', "SELECT data FROM pg_logical_slot_peek_changes('cdc', NULL, NULL)")).toContain(
      '"table":"ticks"',
    ),
  );
});

test("the docs' Dockerfile adds an extension, and 18 imports from 17", async ({ create, namespace }) => {
  const old = await create({ instances: 1 }, 'old');
  await old.ready();
  await commit(old, 'a');
  await putSecret(namespace, 'source', { uri: (await old.secret()).uri });
  const source = { import: { connectionSecret: 'source', databases: ['app'] } };
  const db = await create({
    version: 18,
    image: imageNamed('EXTENDED'),
    instances: 1,
    source,
    ...withExtensions('ip4r'),
  });
  await db.ready();
  expect([await rowsOf(db), await db.query("SELECT '10.0.0.0/8'::ip4r >> '10.1.1.1'::ip4r AS has")]).toEqual([
    'a',
    [{ has: true }],
  ]);
});
