import { describe, expect } from 'vitest';
import { eventually, remove } from '../../support/kube.ts';
import { commit, rowsOf } from '../../support/rows.ts';
import { backedUp, protectedBy } from '../../support/s3.ts';
import { test } from '../../support/sandbox.ts';

describe('a restore', () => {
  test('in place, one that fails or is deleted loses nothing and blocks no later one, which outlives the operator', async ({
    sandbox,
    operator,
    startWriter,
  }) => {
    const db = await backedUp(sandbox, { instances: 2 });
    await commit(db, 'a');
    const point = async (name) => db.psql((await db.status()).primary, `SELECT pg_create_restore_point('${name}')`);
    await point('early');
    await commit(db, 'b');
    const time = await db.psql((await db.status()).primary, 'SELECT clock_timestamp()');
    const [{ dataID }, pods] = [await db.status(), await db.incarnations()];
    const writer = await startWriter(db);

    expect(await db.restore({ target: { name: 'never' } })).toMatch(
      /^Failed: The target was not found.*The data is as it was/,
    );
    const doomed = await db.request({ type: 'Restore', dataID });
    await db.shows({ state: 'Restoring' });
    await remove('PostgresOperation', db.namespace, doomed);
    await eventually(async () => expect(await db.incarnations()).toEqual(pods));
    expect(await db.ready()).toMatchObject({ dataID });
    expect(await db.volumes()).toHaveLength(2);

    // With no target, even what is committed while the volume fills is kept.
    expect(await db.restore({})).toMatch(/^Succeeded/);
    await writer.progresses();
    expect(await writer.lostRows()).toEqual([]);

    const early = await db.request({
      type: 'Restore',
      dataID: (await db.ready()).dataID,
      restore: { target: { name: 'early' } },
    });
    await db.shows({ state: 'Restoring' });
    await operator.restart();
    await eventually(async () => expect((await db.status()).restore?.stage).not.toBe('filling'));
    await operator.restart();
    expect(await db.outcome(early)).toMatchObject({ phase: 'Succeeded' });
    expect(await rowsOf(db)).toBe('a');
    await protectedBy(db);
    expect(await db.volumes()).toHaveLength(2);
    // That was too early. The timeline that it left is still there.
    await commit(db, 'astray');
    const [, timeline] = /^Succeeded.*give timeline: (\d+)$/.exec(await db.restore({ target: { time } }));
    await protectedBy(db);
    expect(await db.restore({ target: { time, timeline: Number(timeline) } })).toMatch(/^Succeeded/);
    expect(await rowsOf(db)).toBe('a b');
  });
});
