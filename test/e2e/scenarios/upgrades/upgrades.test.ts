import { expect } from 'vitest';
import { manifestOf } from '../../support/database.ts';
import { attempt } from '../../support/howdah.ts';
import { eventually } from '../../support/kube.ts';
import { releasedImage } from '../../support/releases.ts';
import { commit, ROWS, rowsOf } from '../../support/rows.ts';
import { archived, backedUp, protectedBy } from '../../support/s3.ts';
import { test } from '../../support/sandbox.ts';
import { closedWindow, imageNamed, serverVersion, upgraded } from '../../support/versions.ts';

const ROOMY = { storage: { size: '1Gi' } };

test('15 becomes 18 under writes and strict replication, after a rehearsal, a failed check and a window', async ({
  create,
  startWriter,
}) => {
  const db = await create({
    ...ROOMY,
    version: 15,
    initdb: { locale: 'en_US.UTF-8' },
    replication: { mode: 'strict' },
  });
  await db.ready();
  await commit(db, 'a');
  await db.query('CREATE UNLOGGED TABLE cache (n int); CREATE INDEX ON rows (name)');
  const writer = await startWriter(db);
  const pods = await db.incarnations();
  const rehearsal = await attempt([
    'upgrade',
    'db',
    '--to=18',
    '--rehearse',
    `--query=SELECT (${ROWS}) = 'a'`,
    '-n',
    db.namespace,
  ]);
  expect(rehearsal.stdout, rehearsal.stderr).toMatch(
    /^Succeeded: .*the query passed\. An upgrade would stop writes for about \d+ s/,
  );

  await db.query('CREATE TABLE procedures (which regproc)');
  const edit = { version: 18, maintenanceWindows: closedWindow() };
  const file = JSON.stringify(manifestOf('db', db.namespace, { ...(await db.resource()).spec, ...edit }));
  const { stdout } = await attempt(['plan', '-f', '-'], { input: file });
  expect(stdout).toMatch(
    /upgrade the copy from PostgreSQL 15 to 18.*waits for a maintenance window.*app.public.cache will be empty/s,
  );
  await db.edit(edit);
  await db.shows({ state: 'Running', Stalled: 'True', step: expect.stringContaining('public.procedures.which') });
  await db.query('DROP TABLE procedures');
  await db.shows({
    Ready: 'True',
    PendingMaintenance: 'True',
    step: expect.stringMatching(/to upgrade.*cache will be empty/),
  });
  expect(await db.incarnations()).toMatchObject(pods);
  expect(writer.errors).toBe(0);

  await db.edit({ maintenanceWindows: null });
  await upgraded(db, 18);
  await writer.progresses();
  expect(await writer.lostRows()).toEqual([]);
});

test('PostGIS and pgvector indexes come from 17 to 18, and so does a declared slot', async ({
  create,
  startWriter,
}) => {
  const db = await create({
    storage: { size: '2Gi' },
    image: imageNamed('17_FULL'),
    roles: [{ name: 'app' }],
    databases: [{ name: 'app', owner: 'app', extensions: [{ name: 'postgis' }, { name: 'vector' }] }],
    replication: { slots: [{ name: 'cdc', database: 'app', plugin: 'wal2json' }] },
  });
  const { primary } = await db.ready();
  await db.query(`
    CREATE TABLE places AS SELECT n, ST_Point(n, n)::geometry(Point), ARRAY[n, 1]::vector(2) FROM generate_series(1, 500) n;
    CREATE INDEX ON places USING gist (st_point); CREATE INDEX ON places USING hnsw ("array" vector_l2_ops)`);
  const writer = await startWriter(db);
  await db.edit({ version: 18, image: imageNamed('18_FULL') });
  await db.shows({ step: expect.stringMatching(/the slot cdc has no consumer/), version: 17 }, 300);
  const consume =
    'setsid pg_recvlogical --dbname=app --slot=cdc --start --no-loop --fsync-interval=1 --file=/data/changes';
  await db.exec(primary, ['sh', '-c', `${consume} </dev/null >/dev/null 2>&1 &`]);
  const status = await upgraded(db, 18);
  await writer.progresses();
  expect(await writer.lostRows()).toEqual([]);
  const nearest = (order) => db.query(`SET enable_seqscan = off; SELECT n FROM places ORDER BY ${order} LIMIT 1`);
  expect([await nearest('st_point <-> ST_Point(7, 7)'), await nearest(`"array" <-> '[9,1]'`)]).toEqual([
    [{ n: 7 }],
    [{ n: 9 }],
  ]);
  const outdated = 'SELECT count(*) FROM pg_available_extensions WHERE installed_version <> default_version';
  expect(await db.psql(status.primary, outdated)).toBe('0');
  const changes = await db.psql(status.primary, "SELECT data FROM pg_logical_slot_peek_changes('cdc', NULL, NULL)");
  const sinceUpgrade = writer.acknowledged.filter(({ by }) => by === writer.server);
  expect(changes).toContain(`"columnvalues":[${sinceUpgrade[0].id}]`);
});

test('on the released image, old backups still restore, a standby says what to do, and a revert goes back', async ({
  create,
  namespace,
}) => {
  const db = await backedUp({ create, namespace }, { ...ROOMY, image: releasedImage() });
  await commit(db, 'a');
  const [{ time }] = await db.query('SELECT clock_timestamp()::text AS time');
  await commit(db, 'b');
  await archived(db, db.repository);
  const far = await create({ instances: 1, standby: { enabled: true, repository: db.repository } }, 'far');
  await far.ready();
  await far.edit({ version: 18 });
  await far.shows({ Available: 'True', step: expect.stringMatching(/a standby cluster has its source's version/) });
  await far.edit({ version: 17 });

  await db.edit({ version: 18, image: null });
  await upgraded(db, 18);
  await commit(db, 'c');
  const { dataID } = await protectedBy(db);
  await far.shows({ Stalled: 'True', step: expect.stringMatching(/upgraded to PostgreSQL 18.*Make a new standby/) });
  await far.delete();
  const query = `SELECT (${ROWS}) = 'a' AND version() LIKE 'PostgreSQL 17%'`;
  const [{ id: backup }] = (await db.status()).repositories[0].backups;
  expect(await db.operate({ type: 'Drill', restore: { backup, target: { time } }, query })).toMatch(/^Succeeded/);

  await expect(db.request({ type: 'RevertUpgrade', dataID })).rejects.toThrow(/needs acceptDataLoss: true/);
  expect((await attempt(['upgrade', 'db', '--revert', '--yes', '-n', db.namespace])).stdout).toMatch(/^Succeeded/);
  await db.shows({ version: 17, step: expect.stringMatching(/reverted.*Put version back to 17/) });
  await db.edit({ version: 17 });
  await eventually(async () => expect((await protectedBy(db)).repositories[0].backups).toHaveLength(3));
  expect([await serverVersion(db), await rowsOf(db)]).toEqual([17, 'a b']);
  await eventually(async () => expect(await db.volumes()).toHaveLength(1));
  expect(await db.operate({ type: 'Drill', query: `SELECT (${ROWS}) = 'a b'` })).toMatch(/^Succeeded/);
});

test('a restore in place to a time before the upgrade goes back to the old version', async ({ create, namespace }) => {
  const db = await backedUp({ create, namespace }, ROOMY);
  await commit(db, 'a');
  const [{ time }] = await db.query('SELECT clock_timestamp()::text AS time');
  await commit(db, 'b');
  await db.edit({ version: 18, upgrade: { keepOldFor: '1s' } });
  await upgraded(db, 18);
  await eventually(async () => expect(await db.volumes()).toEqual([expect.stringMatching(/^db-1\.2 /)]));
  expect(await db.restore({ target: { time } })).toMatch(/^Succeeded/);
  await db.shows({ version: 17, step: expect.stringMatching(/from before an upgrade was restored/) });
  expect([await serverVersion(db), await rowsOf(db)]).toEqual([17, 'a']);
});

test('on hosts, 17 becomes 18 under writes, and is reverted', async ({ createOn, startWriter }) => {
  const db = await createOn('hosts', 19);
  await db.ready();
  await commit(db, 'a');
  const writer = await startWriter(db);
  await db.edit({ version: 18 });
  const { dataID } = await upgraded(db, 18);
  await writer.progresses();
  expect(await writer.lostRows()).toEqual([]);
  await commit(db, 'b');
  expect(await db.operate({ type: 'RevertUpgrade', dataID, acceptDataLoss: true })).toMatch(/^Succeeded/);
  await db.change({ version: 17 });
  expect([await serverVersion(db), await rowsOf(db)]).toEqual([17, 'a']);
});
