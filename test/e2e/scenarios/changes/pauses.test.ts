import { describe, expect } from 'vitest';
import { eventually, remove, throughout } from '../../support/kube.ts';
import { test } from '../../support/sandbox.ts';

const PAUSE = 'howdah.dev/pause';
const UNTIL = 'howdah.dev/pause-until';

describe('pauses', () => {
  test('maintenance turns failover off, and hibernation stops the primary last and keeps every row', async ({
    create,
    startWriter,
  }) => {
    const db = await create({ replication: { mode: 'asynchronous' } });
    const { primary, replica } = await db.pair();
    await db.annotate({ [PAUSE]: 'maintenance' });
    await db.shows({ state: 'Paused', step: 'Paused for maintenance, with failover off. Held back: nothing' });
    await db.exec(primary, ['pg_ctl', 'stop']);
    // Longer than the lock lasts.
    await throughout(25, async () => expect(await db.psql(replica, 'SELECT pg_is_in_recovery()')).toBe('t'));
    await expect(db.psql(primary, 'SELECT 1')).rejects.toThrow(/No such file/);
    await db.exec(primary, ['bash', '-c', 'pg_ctl start --log /tmp/by-hand.log']);
    await db.shows({ state: 'Paused', primary, Available: 'True' });

    await db.edit({ parameters: { work_mem: '7MB' } });
    await db.shows({ state: 'Paused', step: expect.stringMatching(/Held back: the edit of parameters/) });

    const [writer, steps, volumes] = [await startWriter(db), await db.watchSteps(), await db.volumes()];
    await db.annotate({ [PAUSE]: 'hibernate' });
    await db.shows({ state: 'Paused', step: expect.stringMatching(/^Hibernating/), Available: 'False' });
    expect(await steps()).toEqual([`Stop ${replica}`, `Stop ${primary}`]);
    expect([await db.children('Pod'), await db.volumes()]).toEqual([[], volumes]);

    await db.annotate({ [PAUSE]: null });
    expect(await db.ready()).toMatchObject({ primary });
    expect(await db.query('SHOW work_mem')).toEqual([{ work_mem: '7MB' }]);
    expect(await writer.lostRows()).toEqual([]);
  });

  test('reconcile holds back edits, repairs and operations but not failover, and pause-until ends it', async ({
    create,
  }) => {
    const db = await create({}, 'db', { annotations: { [PAUSE]: 'true' } });
    await db.shows({ state: 'Paused' });
    expect(await db.children('StatefulSet')).toEqual([]);
    await db.annotate({ [PAUSE]: null });
    const { primary, replica } = await db.pair();

    await db.annotate({ [PAUSE]: 'yes please', [UNTIL]: '2020-01-01 12:00' });
    await db.shows({
      state: 'Paused',
      step: expect.stringMatching(/"yes please".*acts as reconcile.*not a time with a zone/),
    });
    await db.warned(/acts as reconcile/);
    await db.annotate({ [PAUSE]: 'reconcile', [UNTIL]: null });
    await db.edit({ port: 1234 });
    await remove('PodDisruptionBudget', db.namespace, 'db.primary');
    const operation = await db.request({ type: 'Restart', instance: primary });
    await db.shows({
      step: expect.stringMatching(
        /Held back: the edit of port; the operation.*PodDisruptionBudget db.primary.*Service db-rw/,
      ),
    });
    await remove('Pod', db.namespace, `${primary}-0`);
    await db.shows({ state: 'Paused', primary: replica, readyInstances: '2/2' });
    expect((await db.get('PostgresOperation', operation)).status).toMatchObject({
      phase: 'Pending',
      message: 'The cluster is paused',
    });
    expect([
      (await db.get('Service', 'db-rw')).spec.ports[0].port,
      await db.get('PodDisruptionBudget', 'db.primary'),
    ]).toEqual([5432, undefined]);

    const until = Date.now() + 5000;
    await db.annotate({ [UNTIL]: new Date(until).toISOString() });
    const { phase, startedAt } = await db.outcome(operation);
    expect(phase).toBe('Succeeded');
    expect(Date.parse(startedAt)).toBeGreaterThan(until - 1000);
    await eventually(async () => expect((await db.get('Service', 'db-rw')).spec.ports[0].port).toBe(1234));

    await db.annotate({ [PAUSE]: 'maintenance', [UNTIL]: null });
    await db.shows({ state: 'Paused' });
    await db.delete();
  });
});
