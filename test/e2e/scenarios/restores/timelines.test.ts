import { expect } from 'vitest';
import { eventually } from '../../support/kube.ts';
import { releasedImage } from '../../support/releases.ts';
import { commit, ROWS, rowsOf } from '../../support/rows.ts';
import { archived, backedUp, objectsUnder, protectedBy } from '../../support/s3.ts';
import { test } from '../../support/sandbox.ts';

const PROMOTE = `SELECT pg_promote(); SET synchronous_commit = local;
  INSERT INTO rows (name) VALUES ('stray'); SELECT pg_switch_wal();`;
const HOLDING_PATRONI = `patroni=$(readlink /tmp/log/postgresql.log | cut -d/ -f3)
  kill -STOP $patroni; psql -Xq -v ON_ERROR_STOP=1 -d app; sleep 2; kill -CONT $patroni`;

/** Gives the timeline that the replica started, once Patroni has taken it back. */
async function promoteByHand(db) {
  const { replica } = await db.pair();
  const timeline = (await db.timeline()) + 1;
  // Patroni demotes it within a loop, perhaps before it has sent anything, so it is held still for a moment.
  await db.exec(replica, ['bash', '-c', HOLDING_PATRONI], PROMOTE);
  await db.shows({ repositories: [expect.objectContaining({ strayTimelines: [timeline] })] });
  await db.warned(new RegExp(`timeline ${timeline}, which this cluster never served`));
  await eventually(async () => expect(await db.psql(replica, 'SELECT pg_is_in_recovery()')).toBe('t'));
  await db.shows({ Ready: 'True', Redundant: 'True' });
  return timeline;
}

const drill = (db, rows) => db.operate({ type: 'Drill', query: `SELECT names = '${rows}' FROM (${ROWS}) AS found` });

test('case 65: a timeline that a replica started by hand is named, and nothing follows it', async ({
  sandbox,
  create,
}) => {
  const db = await backedUp(sandbox, { instances: 2 });
  const { repository } = db;
  await commit(db, 'one');
  const follower = await create({ instances: 1, standby: { enabled: true, repository } }, 'follower');
  await follower.ready();

  const stray = await promoteByHand(db);
  await commit(db, 'two');
  await db.backUp();
  expect(await drill(db, 'one two')).toMatch(/^Succeeded/);
  await eventually(async () => expect(await follower.psql('follower-1', ROWS)).toBe('one two'));

  // The cluster's own next timeline has the same number.
  expect(await db.operate({ type: 'Switchover' })).toMatch(/^Succeeded/);
  expect(await db.timeline()).toBe(stray);
  await commit(db, 'three');
  await archived(db, repository);
  await eventually(async () => expect(await follower.psql('follower-1', ROWS)).toBe('one two three'));
  await eventually(async () => expect((await protectedBy(db)).repositories[0].strayTimelines).toBeUndefined());
  expect(await db.restore()).toMatch(/^Succeeded/);
  expect(await rowsOf(db)).toBe('one two three');
});

test('case 65: an archive that the released image has let such a timeline into restores rightly', async ({
  sandbox,
  create,
}) => {
  const db = await backedUp(sandbox, { instances: 2, image: releasedImage() });
  const { repository } = db;
  await commit(db, 'one');
  const stray = await promoteByHand(db);
  await commit(db, 'two');
  await db.backUp();
  expect(await drill(db, 'one two')).toMatch(/^Succeeded/);

  // These have today's image, and only the archive to go by.
  const clone = await create({ instances: 1, source: { restore: { repository } } }, 'clone');
  const follower = await create({ instances: 1, standby: { enabled: true, repository } }, 'follower');
  expect((await clone.ready()).source.warnings).toEqual([expect.stringContaining(`Timeline ${stray} was left out`)]);
  expect(await rowsOf(clone)).toBe('one two');
  await clone.delete();
  await commit(db, 'three');
  await archived(db, repository);
  await follower.ready();
  await eventually(async () => expect(await follower.psql('follower-1', ROWS)).toBe('one two three'));
  await follower.delete();

  expect(await db.restore()).toMatch(/^Succeeded/);
  expect(await rowsOf(db)).toBe('one two three');
});

test("case 65: today's image takes over such an archive, and archives a timeline of the same number", async ({
  sandbox,
}) => {
  const db = await backedUp(sandbox, { instances: 2, image: releasedImage() });
  const { repository } = db;
  await commit(db, 'one');
  const stray = await promoteByHand(db);
  await db.change({ image: null });
  expect(await db.timeline()).toBe(stray);
  await commit(db, 'two');
  await archived(db, repository);
  await protectedBy(db);
  expect(await drill(db, 'one two')).toMatch(/^Succeeded/);
  expect(Object.keys(await objectsUnder(`${repository.s3.path}/howdah.stray.wal`))).not.toEqual([]);
});

test('cases 65 and 41 on hosts: such a timeline is left out, and a deletion after a refused edit deletes the backups', async ({
  createOn,
  namespace,
}) => {
  const create = (spec) => createOn('hosts', 14, spec);
  const db = await backedUp({ create, namespace }, { instances: 2, deletionPolicy: { backups: 'Delete' } });
  await commit(db, 'one');
  await promoteByHand(db);
  await commit(db, 'two');
  await db.backUp();
  expect(await drill(db, 'one two')).toMatch(/^Succeeded/);

  await db.edit({ parameters: { FSYNC: false } });
  await db.shows({ Stalled: 'True' });
  await db.delete();
  expect(await objectsUnder(db.repository.s3.path)).toEqual({});
});
