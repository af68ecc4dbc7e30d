import { describe, expect } from 'vitest';
import { Database, withEnv } from '../support/database.ts';
import { planAndApply } from '../support/howdah.ts';
import { eventually, remove, throughout } from '../support/kube.ts';
import { sharing, test } from '../support/sandbox.ts';

const inTurn = sharing(({ create }) => create({ instances: 3 }));

describe('a running cluster', () => {
  inTurn(
    'is rolled with one switchover, and holds still when it is paused in the middle',
    async ({ db, startWriter }) => {
      const { primary } = await db.ready();
      const [writer, timeline, before, steps] = [
        await startWriter(db),
        await db.timeline(),
        await db.incarnations(),
        await db.watchSteps(),
      ];

      await db.edit({ resources: { requests: { memory: '256Mi' } } });
      await eventually(async () => expect(await steps()).toHaveLength(1));
      await db.annotate({ 'howdah.dev/pause': 'true' });
      await db.shows({
        state: 'Paused',
        readyInstances: '3/3',
        step: expect.stringMatching(/Held back: restart db-\d.*switch over from/),
      });
      await remove('Service', db.namespace, 'db-ro');
      await eventually(async () => expect(await db.endpoints('ro')).toHaveLength(2));
      await throughout(3, async () => expect(await steps()).toHaveLength(1));

      await db.annotate({ 'howdah.dev/pause': null });
      await db.shows({ state: 'Updating' });
      await db.ready();
      const replicas = Object.keys(before).filter((name) => name !== primary);
      expect(await steps()).toEqual([
        ...replicas.map((name) => `Restart ${name}`),
        `Switchover ${primary}`,
        `Restart ${primary}`,
      ]);
      expect(await db.timeline()).toBe(timeline + 1);
      for (const name of Object.keys(before)) expect(await db.psql(name, 'SHOW shared_buffers')).toBe('64MB');
      expect(await writer.lostRows()).toEqual([]);
    },
  );

  inTurn(
    'runs operations one at a time and in order, and refuses unsafe ones with the reason',
    async ({ db, startWriter }) => {
      const nowhere = new Database(db.namespace, 'nowhere');
      const orphan = await nowhere.request({ type: 'Restart' });
      const { primary, dataID } = await db.ready();
      const [writer, before] = [await startWriter(db), await db.incarnations()];

      expect(await db.operate({ type: 'Switchover', instance: 'db-9' })).toMatch(
        /^Failed.*no instance db-9\. It has db-1, db-2, db-3/,
      );
      expect(await db.operate({ type: 'Switchover', instance: primary })).toMatch(/^Failed.*primary already/);
      expect(await db.operate({ type: 'Rebuild', instance: primary })).toMatch(/^Failed.*never rebuilt/);
      expect(await db.operate({ type: 'Restart', dataID: 'other' })).toMatch(/^Failed.*dataID is not the cluster's/);
      expect(await db.operate({ type: 'Failover', instance: 'db-2', dataID, acceptDataLoss: true })).toMatch(
        /^Failed.*still the primary/,
      );
      await db.warned(/never rebuilt/);
      expect(await db.incarnations()).toEqual(before);

      const asynchronous = (
        await db.psql(primary, "SELECT application_name FROM pg_stat_replication WHERE sync_state = 'async'")
      ).slice(0, -2);
      const steps = await db.watchSteps();
      const queue = [
        await db.request({ type: 'Switchover', instance: asynchronous }),
        await db.request({ type: 'Rebuild', instance: primary }),
        await db.request({ type: 'Restart', instance: primary }),
      ];
      const outcomes = await Promise.all(queue.map((name) => db.outcome(name)));
      expect(outcomes.map(({ phase, message }) => `${phase}: ${message}`)).toEqual([
        `Succeeded: ${asynchronous} is the primary`,
        `Succeeded: Rebuilt ${primary}`,
        `Succeeded: Restarted ${primary}`,
      ]);
      const times = outcomes.flatMap(({ startedAt, finishedAt }) => [Date.parse(startedAt), Date.parse(finishedAt)]);
      expect(times).toEqual(times.toSorted((a, b) => a - b));
      expect(await steps()).toEqual([
        `Switchover ${primary}`,
        `Rebuild ${primary}`,
        `Restart ${primary}`,
        `Restart ${primary}`,
      ]);
      expect((await db.events()).map(({ reason }) => reason)).toContain('Rebuilding');
      expect(await db.volumes()).toContain(`${primary}.2 local 512Mi`);
      expect(await db.volumes()).toHaveLength(3);
      expect(await writer.lostRows()).toEqual([]);
      expect((await nowhere.outcome(orphan)).message).toMatch(/there is no cluster nowhere/);
    },
  );

  test('reloads, grows and scales at once, and keeps a restart for its maintenance window', async ({
    create,
    startWriter,
  }) => {
    const inThreeDays = new Date(Date.now() + 3 * 86_400_000).toUTCString().slice(0, 3);
    const db = await create({
      instances: 1,
      maintenanceWindows: [{ days: [inThreeDays], start: '01:00', end: '02:00' }],
    });
    await db.ready();
    const [writer, before] = [await startWriter(db), await db.incarnations()];

    expect(
      await planAndApply(db, { instances: 2, storage: { size: '600Mi' }, parameters: { work_mem: '9MB' } }),
    ).toEqual([]);
    expect(await db.volumes()).toEqual(['db-1 local 600Mi', 'db-2 local 600Mi']);
    expect(await db.query('SHOW work_mem', 'ro')).toEqual([{ work_mem: '9MB' }]);

    expect(await db.change(withEnv('later'))).toEqual([]);
    await db.shows({ PendingMaintenance: 'True', step: expect.stringMatching(/maintenance window.*restart db-2/) });
    expect(await db.incarnations()).toMatchObject(before);
    expect(await db.operate({ type: 'Switchover' })).toBe('Succeeded: db-2 is the primary');

    const steps = await db.change({ maintenanceWindows: [{ start: '00:00', end: '24:00', timeZone: 'Asia/Tokyo' }] });
    expect(steps).toEqual(['Restart db-1', 'Switchover db-2', 'Restart db-2']);
    await db.shows({ PendingMaintenance: 'False' });
    expect(await writer.lostRows()).toEqual([]);
  });
});
