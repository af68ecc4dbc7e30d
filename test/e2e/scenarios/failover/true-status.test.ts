import { describe, expect } from 'vitest';
import { eventually } from '../../support/kube.ts';
import { releasedImage } from '../../support/releases.ts';
import { commit, ROWS } from '../../support/rows.ts';
import { sharing, test } from '../../support/sandbox.ts';

async function survivesAHang(db, startWriter) {
  const { primary } = await db.shows({ Ready: 'True', Redundant: 'True' });
  const writer = await startWriter(db);
  await db.exec(primary, ['bash', '-c', 'kill -STOP $(head -n 1 "$PGDATA/postmaster.pid")']);
  const began = Date.now();
  await db.shows({ Available: 'False', step: expect.stringMatching(/opens no new connection/) });
  const reported = Date.now();
  await eventually(() => db.queryOnce('CREATE TEMPORARY TABLE again ()'));
  console.log(
    `A hang was reported after ${(reported - began) / 1000} s, and ended after ${(Date.now() - began) / 1000} s`,
  );
  await db.ready();
  expect(await writer.lostRows()).toEqual([]);
}

async function namesAFullDisk(db) {
  const { primary } = await db.ready();
  const leave8MiB = 'fallocate -l $(($(df --output=avail /data | tail -1) - 8192))K /data/filler';
  await db.exec(primary, ['bash', '-c', leave8MiB]);
  await db.shows({ Available: 'False', step: expect.stringMatching(`disk of ${primary} is full: raise storage.size`) });
  await db.exec(primary, ['rm', '/data/filler']);
  expect(await db.ready()).toMatchObject({ primary });
}

const inTurn = sharing(({ create }) => create());

describe('status agrees with what a client finds', () => {
  inTurn('case 67: when the postmaster hangs', ({ db, startWriter }) => survivesAHang(db, startWriter));
  inTurn('case 68: when the disk is full', ({ db }) => namesAFullDisk(db));

  inTurn('case 69: when the database postgres is dropped', async ({ db }) => {
    const { primary } = await db.ready();
    await db.psql(primary, 'DROP DATABASE postgres WITH (FORCE)');
    await db.warned(/database postgres was dropped or closed, and is put back/);
    await db.shows({ Ready: 'True', Redundant: 'True', primary });
    expect(await db.operate({ type: 'Switchover' })).toMatch(/^Succeeded/);
  });

  inTurn('case 53: when a slot of a user holds WAL', async ({ db }) => {
    const { primary } = await db.ready();
    await db.psql(primary, "SELECT pg_create_logical_replication_slot('mine', 'pgoutput')");
    await db.shows({ Ready: 'True', step: expect.stringContaining(`mine on ${primary}`) });
    await db.psql(primary, "SELECT pg_drop_replication_slot('mine')");
    await db.shows({ step: `Serving from ${primary}` });
  });

  inTurn("case 70: when a replica lacks a tablespace's directory", async ({ db }) => {
    const [{ primary, replica }, volumes] = [await db.pair(), await db.volumes()];
    await commit(db, 'a');
    await db.exec(primary, ['mkdir', '/data/fast']);
    await db.psql(primary, "SET synchronous_commit = local; CREATE TABLESPACE fast LOCATION '/data/fast'");
    await db.psql(primary, "ALTER TABLE rows SET TABLESPACE fast; INSERT INTO rows (name) VALUES ('b')");
    await eventually(async () => expect(await db.psql(replica, ROWS)).toBe('a b'));
    await db.ready();
    expect(await db.volumes()).toEqual(volumes);
  });

  test('cases 67 and 68: on the released image', async ({ create, startWriter }) => {
    const db = await create({ image: releasedImage() });
    await namesAFullDisk(db);
    await survivesAHang(db, startWriter);
  });

  test('case 67: on hosts', async ({ createOn, startWriter }) =>
    survivesAHang(await createOn('hosts', 12), startWriter));
});
