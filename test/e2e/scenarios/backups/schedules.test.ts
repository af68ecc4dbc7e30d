import { expect } from 'vitest';
import { eventually, kubectl, list } from '../../support/kube.ts';
import { backedUp } from '../../support/s3.ts';
import { sharing } from '../../support/sandbox.ts';

const runsOf = (db, schedule, kind = 'PostgresBackup') => list(kind, db.namespace, `howdah.dev/schedule=${schedule}`);
const phasesOf = async (...args) => (await runsOf(...args)).map(({ status }) => status.phase);

/** As if that much time had passed with nothing run. */
async function backdate(db, days) {
  const { schedules } = await db.status();
  const nextRunAt = new Date(Date.now() - days * 86_400_000).toISOString().replace(/\.\d+/, '');
  const status = { schedules: schedules.map((each) => (each.nextRunAt ? { ...each, nextRunAt } : each)) };
  await kubectl(
    '-n',
    db.namespace,
    'patch',
    'pgc',
    db.name,
    '--subresource=status',
    '--type=merge',
    '-p',
    JSON.stringify({ status }),
  );
}

const inTurn = sharing(async (sandbox) => {
  await sandbox.installOperator();
  return backedUp(sandbox, {}, { s3: { endpoint: (await sandbox.link()).endpoint } });
});

inTurn('a backup outlives the operator', async ({ db, link, operator }) => {
  link.state = 'slow';
  const backup = await db.request({}, 'PostgresBackup');
  await db.shows({ step: expect.stringMatching(/Backing up: (Waiting for a checkpoint|Copied)/) });
  await operator.restart();
  link.state = 'up';
  expect(await db.outcome(backup, 'PostgresBackup')).toMatchObject({ phase: 'Succeeded', attempt: 1 });
  await db.shows({ repositories: [{ backupCount: 2 }] });
});

inTurn(
  'schedules run by the clock, catch up once after downtime, and rest in hibernation',
  async ({ db, operator }) => {
    const use = (schedules) => db.edit({ backup: { schedules } });
    await expect(use([{ name: 'bad', cron: '61 1 * * *' }])).rejects.toThrow(/must be a cron line of five fields/);
    await expect(use([{ name: 'bad', cron: '@daily', timeZone: 'Mars/Base' }])).rejects.toThrow(/time zone/);
    await use([{ name: 'bad', cron: '0 0 30 2 *' }]);
    await db.shows({ Ready: 'False', step: 'The schedule bad: "0 0 30 2 *" cannot run: no such day ever comes' });

    await use([{ name: 'often', cron: '* * * * *', type: 'incremental' }]);
    await eventually(async () => expect(await phasesOf(db, 'often')).toEqual(['Succeeded']));
    // Half a year away, so that it never falls due by itself.
    const cron = `0 1 1 ${((new Date().getUTCMonth() + 6) % 12) + 1} *`;
    await use([
      { name: 'dump', cron, timeZone: 'Asia/Kolkata', type: 'logical', keep: 1 },
      { name: 'drill', cron, type: 'drill' },
      { name: 'often', cron: '* * * * *', suspend: true },
    ]);
    const planned = [
      { nextRunAt: expect.stringMatching(/T19:30:00Z$/) },
      { nextRunAt: expect.stringMatching(/T01:00:00Z$/) },
      {},
    ];
    expect((await db.shows({ schedules: planned })).schedules[2].nextRunAt).toBeUndefined();

    await operator.scale(0);
    await backdate(db, 800);
    await operator.scale(1);
    await eventually(async () => expect(await phasesOf(db, 'drill', 'PostgresOperation')).toEqual(['Succeeded']));
    await operator.restart();
    await db.shows({ schedules: planned });
    const [dump, ...others] = await runsOf(db, 'dump');
    expect([dump.status.phase, others]).toEqual(['Succeeded', []]);

    await db.annotate({ 'howdah.dev/pause': 'hibernate' });
    await db.shows({ step: expect.stringMatching(/^Hibernating/) });
    await backdate(db, 1);
    await operator.restart();
    expect(await runsOf(db, 'dump')).toHaveLength(1);
    await db.annotate({ 'howdah.dev/pause': null });
    await eventually(async () => {
      const dumps = (await db.status()).repositories[0].backups.filter(({ type }) => type === 'logical');
      const runs = await runsOf(db, 'dump');
      expect(runs.map(({ status }) => status.backup?.id)).toEqual(dumps.map(({ id }) => id));
      expect(dumps.map(({ id }) => id === dump.status.backup.id)).toEqual([false]);
    });
  },
);
