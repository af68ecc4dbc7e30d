import { expect } from 'vitest';
import { eventually, remove } from '../../support/kube.ts';
import { test } from '../../support/sandbox.ts';

const SLOT = 20;

test.for(['pods', 'hosts'])(
  'on %s, a fenced primary hands over and stays stopped, with its files to look at',
  async (runtime, { createOn, startWriter }) => {
    const db = await createOn(runtime, SLOT);
    const { primary, replica } = await db.pair();
    const [writer, volumes] = [await startWriter(db), await db.volumes()];
    const fence = (names) => db.annotate({ 'howdah.dev/fence': names });
    const stateOf = async (instance) => /cluster state: +(.*)/.exec(await db.exec(instance, ['pg_controldata']))[1];
    const isFenced = {
      primary: replica,
      Available: 'True',
      step: expect.stringContaining(`${primary} is fenced, and stays stopped`),
    };

    await fence('db-9');
    await db.shows({ Stalled: 'True', step: expect.stringMatching(/names db-9, which is no instance/) });
    const pod = await db.pod(primary);
    await fence(`db-9, ${primary}`);
    await db.shows(isFenced);
    await eventually(async () => expect(await stateOf(primary)).toMatch(/^shut down/));
    expect(await db.operate({ type: 'Rebuild', instance: primary })).toMatch(/^Failed.* is fenced/);
    await writer.progresses();
    if (runtime === 'pods') {
      expect([(await db.pod(primary)).metadata.uid, await db.endpoints('ro')]).toEqual([pod.metadata.uid, []]);
      await remove('Pod', db.namespace, `${primary}-0`);
      await eventually(async () => {
        const { uid, annotations } = (await db.pod(primary)).metadata;
        expect([uid === pod.metadata.uid, !!annotations['howdah.dev/volume-report']]).toEqual([false, true]);
      });
      expect(await stateOf(primary)).toMatch(/^shut down/);
    }

    await fence('*');
    await eventually(async () => expect(await stateOf(replica)).toBe('shut down'));
    await db.shows({ Available: 'False', step: expect.stringMatching(/is fenced/) });
    await fence(null);
    expect((await db.ready()).primary).toBe(replica);
    expect([await db.volumes(), await writer.lostRows()]).toEqual([volumes, []]);
  },
);

test('in asynchronous mode, no replica takes over from a primary that was fenced after it', async ({
  create,
  startWriter,
}) => {
  const db = await create({ replication: { mode: 'asynchronous' } });
  const { primary } = await db.pair();
  const writer = await startWriter(db);
  await db.annotate({ 'howdah.dev/fence': '*' });
  await eventually(async () => expect(await db.exec(primary, ['pg_controldata'])).toMatch(/state: +shut down\n/));
  await db.annotate({ 'howdah.dev/fence': primary });
  await db.shows({ step: expect.stringContaining(`Only ${primary} is known to have the last commits`) });
  await db.annotate({ 'howdah.dev/fence': null });
  expect([(await db.ready()).primary, await writer.lostRows()]).toEqual([primary, []]);
});
