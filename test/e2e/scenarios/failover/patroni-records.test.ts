import { describe, expect } from 'vitest';
import { saveRecords } from '../../support/faults.ts';
import { onHost } from '../../support/hosted.ts';
import { eventually, kubectl, remove, sleep, throughout } from '../../support/kube.ts';
import { releasedImage } from '../../support/releases.ts';
import { sharing, test } from '../../support/sandbox.ts';

const ALL = ['config', 'failover', 'leader', 'sync'];
const COUNT = 'SELECT count(*) FROM marks';
const PAST_THE_LIMIT = 'SELECT pg_switch_wal(); CHECKPOINT; SELECT pg_switch_wal()';
const SERVER = 'SELECT pg_postmaster_start_time(), pg_is_in_recovery()';

const deleteRecords = (db, keys) =>
  kubectl('-n', db.namespace, 'delete', 'configmap', ...keys.map((key) => `db.patroni-${key}`));

/** Commits 50 rows that the standby does not get. */
async function leaveStandbyBehind(db) {
  const { primary, replica } = await db.pair();
  await db.psql(primary, 'CREATE TABLE IF NOT EXISTS marks (n int); TRUNCATE marks');
  const release = await db.holdBack(replica, primary);
  await db.psql(primary, 'INSERT INTO marks SELECT generate_series(1, 50)');
  return { primary, replica, release };
}

async function keepsRowsWithout(db, keys, moreWAL = '') {
  const { primary, replica, release } = await leaveStandbyBehind(db);
  await db.psql(primary, moreWAL);
  const { uid } = (await db.pod(primary)).metadata;
  await deleteRecords(db, keys);
  await remove('Pod', db.namespace, `${primary}-0`, { gracePeriodSeconds: 1 });
  await eventually(async () => expect((await db.pod(primary)).metadata.uid).not.toBe(uid));
  await release();
  await eventually(async () => expect(await db.psql(primary, COUNT)).toMatch(/\d/));
  await db.ready();
  expect([await db.psql(primary, COUNT), await db.psql(replica, COUNT)]).toEqual(['50', '50']);
}

async function keepsRowsWithoutKeys(db, keys, moreWAL = '') {
  const { primary, replica, release } = await leaveStandbyBehind(db);
  await db.psql(primary, moreWAL);
  const forget = (key) => db.etcdctl(`del /howdah/patroni/${key}`);
  const lines = [`docker kill ${db.container(primary)} >/dev/null`, ...keys.map(forget)];
  expect(await onHost(db.memberOf(primary), lines.join('; '))).toBe('1\n1');
  await release();
  await eventually(async () => expect(await db.psql(primary, COUNT)).toMatch(/\d/));
  await eventually(() => db.queryOnce('CREATE TEMPORARY TABLE again ()'));
  await db.ready();
  expect([await db.psql(primary, COUNT), await db.psql(replica, COUNT)]).toEqual(['50', '50']);
}

const inTurn = sharing(({ create }) => create());

describe("case 64: Patroni's records are deleted", () => {
  inTurn('a healthy primary keeps its role, and does not restart', async ({ db, startWriter }) => {
    const { primary } = await db.pair();
    const writer = await startWriter(db, { timeoutMs: 60_000 });
    const [server, volumes] = [await db.psql(primary, SERVER), await db.volumes()];
    for (const keys of [ALL, ['leader'], ALL.toReversed()]) {
      await deleteRecords(db, keys);
      // Two of Patroni's loops.
      await throughout(11, async () => expect(await db.psql(primary, SERVER)).toBe(server));
      await db.shows({ Ready: 'True', Redundant: 'True', primary });
    }
    expect(await db.volumes()).toEqual(volumes);
    expect(writer.errors).toBe(0);
    expect(await writer.lostRows()).toEqual([]);
    await db.warned(/db.patroni-sync was deleted/);
  });

  inTurn('it does so too while nothing makes them again', async ({ db, startWriter }) => {
    const { primary } = await db.pair();
    const writer = await startWriter(db, { timeoutMs: 60_000 });
    const server = await db.psql(primary, SERVER);
    await db.annotate({ 'howdah.dev/pause': 'reconcile' });
    await db.shows({ state: 'Paused' });
    await deleteRecords(db, ALL);
    // Longer than the lock lasts.
    await throughout(25, async () => expect(await db.psql(primary, SERVER)).toBe(server));
    await writer.progresses();
    await db.annotate({ 'howdah.dev/pause': null });
    await db.shows({ Ready: 'True', Redundant: 'True', primary });
    expect([await db.psql(primary, SERVER), writer.errors]).toEqual([server, 0]);
  });

  inTurn('a standby that lacks commits is not promoted', async ({ db }) => {
    await keepsRowsWithout(db, ['sync']);
    await keepsRowsWithout(db, ALL);
  });

  inTurn('nor is the one that an older copy of the lock names', async ({ db }) => {
    const { primary: former } = await db.shows({ Ready: 'True', Redundant: 'True' });
    const putBack = await saveRecords(db);
    expect(await db.operate({ type: 'Switchover' })).toMatch(/^Succeeded/);
    const { primary, release } = await leaveStandbyBehind(db);
    const timeline = await db.timeline();
    await putBack();
    await eventually(async () => expect(await db.psql(primary, 'SELECT pg_is_in_recovery()')).toBe('t'));
    await release();
    await eventually(async () => expect(await db.timeline()).toBe(timeline + 1));
    await db.shows({ Ready: 'True', Redundant: 'True' });
    expect([await db.psql(primary, COUNT), await db.psql(former, COUNT)]).toEqual(['50', '50']);
  });

  inTurn('in asynchronous mode, a replica that is far behind is not promoted', async ({ db }) => {
    await db.change({ replication: { mode: 'asynchronous' } });
    await keepsRowsWithout(db, ['leader'], PAST_THE_LIMIT);
    await db.change({ replication: null });
    await db.shows({ Redundant: 'True' });
  });

  // It damages a volume, and so is the last on this cluster.
  inTurn('while the last primary stays away, status says why, and a Failover is the way out', async ({ db }) => {
    const { primary, replica, release } = await leaveStandbyBehind(db);
    // Its volume can no longer be read, so nothing shows how far it came.
    await db.exec(primary, ['mv', '/data/pgdata/PG_VERSION', '/data/PG_VERSION']);
    await deleteRecords(db, ['sync']);
    await remove('Pod', db.namespace, `${primary}-0`, { gracePeriodSeconds: 1 });
    await db.shows({ Available: 'False', step: expect.stringMatching(/no replica is promoted.*record.*was lost/) });
    await release();
    await throughout(11, async () => expect(await db.psql(replica, 'SELECT pg_is_in_recovery()')).toBe('t'));
    const { dataID } = await db.status();
    expect(await db.operate({ type: 'Failover', instance: replica, dataID, acceptDataLoss: true })).toMatch(
      /^Succeeded/,
    );
  });

  test('on the released image, no commit is lost and the primary gets its role back', async ({ create }) => {
    const db = await create({ image: releasedImage() });
    await keepsRowsWithout(db, ['sync']);
    await keepsRowsWithout(db, ALL);
    const [{ primary }, volumes] = [await db.pair(), await db.volumes()];
    await deleteRecords(db, ALL);
    await sleep(15_000);
    await db.shows({ Ready: 'True', Redundant: 'True', primary });
    expect(await db.volumes()).toEqual(volumes);
  });

  test('on hosts, a replica that lacks commits is not promoted, in either mode', async ({ createOn }) => {
    const db = await createOn('hosts', 11);
    await keepsRowsWithoutKeys(db, ['sync', 'leader']);
    await db.change({ replication: { mode: 'asynchronous' } });
    await keepsRowsWithoutKeys(db, ['status', 'leader'], PAST_THE_LIMIT);
  });
});
