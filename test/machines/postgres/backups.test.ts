import { expect, test } from 'vitest';
import { RESTORE_STAGES } from '../../../src/api/postgres/backup-status.ts';
import { digest } from '../../../src/lib/digest.ts';
import { observe } from '../../../src/observe/postgres/observe.ts';
import { runChart } from '../../support/run-chart.ts';
import { startRestored } from '../../../src/machines/postgres/restoring/swapping.ts';
import { decide, live, operationOf, world, NOW } from '../../support/world.ts';

const repositories = [{ name: 'main', s3: { endpoint: 'https://s3', bucket: 'b', credentialsSecret: 's3' } }];
const instances = { 'db-1': { primary: true }, 'db-2': {} };
const established = { firstReadyAt: '2030-01-01T00:00:00Z', dataID: '7', systemID: '7' };
const empty = { report: { holds: 'nothing' } };

function scheduled(extra, schedule = {}) {
  const spec = { backup: { repositories, schedules: [{ name: 'nightly', cron: '0 1 * * *', ...schedule }] } };
  const schedules = [{ name: 'nightly', key: digest(['0 1 * * *', 'UTC']), nextRunAt: '2030-06-01T01:00:00Z' }];
  return decide('queueingBackups', world({ spec, instances, status: { ...established, schedules }, extra }))[0].command;
}

const run = (name, phase) =>
  live({
    kind: 'PostgresBackup',
    metadata: { name, labels: { 'howdah.dev/schedule': 'nightly' } },
    spec: { cluster: 'db' },
    status: { phase },
  });

test('missed runs make one, which is not made twice', () => {
  const { manifest } = scheduled([]);
  expect(manifest.metadata.name).toBe('db.nightly.203006010100');
  expect(scheduled([run(manifest.metadata.name)])).toMatchObject({
    changes: { schedules: [{ lastRunAt: '2030-06-01T01:00:00Z', nextRunAt: '2030-06-06T01:00:00Z' }] },
    events: [],
  });
});

test('a run is skipped while the last has not ended, or while it is suspended', () => {
  expect(scheduled([run('earlier', 'Running')])).toMatchObject({
    changes: { schedules: [{ lastRunAt: undefined, nextRunAt: '2030-06-06T01:00:00Z' }] },
    events: [{ type: 'Warning', reason: 'RunSkipped' }],
  });
  expect(scheduled([], { suspend: true }).changes.schedules[0].nextRunAt).toBeUndefined();
});

test.each(RESTORE_STAGES.slice(0, 3))(
  'a restore that is %s gives up no volume, and gives way when its operation is deleted',
  async (stage) => {
    const status = { ...established, restore: { operation: 'op', stage, instance: 'db-1', generation: 2 } };
    const { commands, state } = await runChart(world({ instances, status, extra: [operationOf({ type: 'Restore' })] }));
    expect(state).toBe('Restoring');
    const types = commands.map(({ type }) => type);
    expect(types.filter((type) => /Remove|Reset/.test(type))).toEqual([]);
    expect(commands.some(({ type, gate }) => type === 'StopInstance' || gate?.first)).toBe(stage !== 'filling');

    const abandoned = await runChart(world({ instances, status }));
    expect(abandoned.commands.flatMap(({ changes }) => changes?.restore ?? [])).toMatchObject([
      { stage: 'ending', failure: 'Its operation was deleted. The data is as it was' },
    ]);
  },
);

test('a source is used only when every volume is known to be empty, and no database is made in its place', async () => {
  const spec = { source: { restore: { repository: repositories[0] } } };
  const start = (second) => runChart(world({ spec, gate: {}, instances: { 'db-1': empty, 'db-2': second } }));
  const data = { report: { holds: 'data', version: 17, systemID: '7', timeline: 1, lsn: '0/1', wasPrimary: true } };
  const outcomes = await Promise.all([empty, data, { down: true }, { report: { holds: 'unreadable' } }].map(start));
  expect(outcomes.map(({ state }) => state === 'Restoring')).toEqual([true, false, false, false]);
  expect(outcomes.flatMap(({ commands }) => commands.flatMap(({ gate }) => gate ?? []))).toEqual([{ first: 'db-2' }]);
});

test('a standby cluster does not open volumes that have taken writes', () => {
  const report = { holds: 'data', version: 17, systemID: '7', timeline: 1, lsn: '0/1', wasPrimary: true };
  const spec = { standby: { enabled: true, repository: repositories[0] } };
  const [decision] = decide('repairing', world({ spec, gate: {}, instances: { 'db-1': { report }, 'db-2': empty } }));
  expect(decision.problem).toEqual({ cause: 'NotAStandby', stalled: true });
});

test('restored data that is lost before it starts fails the restore, and keeps the old volumes', async () => {
  const status = { ...established, restore: { operation: 'op', stage: 'starting', instance: 'db-1', generation: 2 } };
  const { commands } = await runChart(world({ status, gate: {}, instances: { 'db-1': empty, 'db-2': empty } }));
  expect(commands.flatMap(({ changes }) => changes?.restore ?? [])).toMatchObject([
    { stage: 'ending', failure: expect.stringMatching(/does not start.*old volumes are kept/) },
  ]);
});

test.each([
  [30, false],
  [61, true],
])('restored data that has been starting for %i minutes fails the restore: %s', (minutes, fails) => {
  const status = { ...established, restore: { operation: 'op', stage: 'starting', instance: 'db-1', generation: 2 } };
  const observation = world({ status, instances: { 'db-1': { member: { state: 'starting' } } } });
  const deadline = { since: new Date(NOW - minutes * 60_000).toISOString() };
  const decisions = [startRestored(observation, { observation, deadline, overdue: { reason: 'No progress' } })].flat();
  expect(decisions.some(({ command }) => command?.changes?.restore?.failure)).toBe(fails);
});

test('a promoted standby with no data does not start empty', () => {
  const spec = { standby: { enabled: false, repository: repositories[0] } };
  const [decision] = decide('repairing', world({ spec, gate: {}, instances: { 'db-1': empty, 'db-2': empty } }));
  expect(decision.problem).toEqual({ cause: 'NoSource', stalled: true });
});

test('case 41: a cluster whose spec is invalid still has its backups deleted', () => {
  const spec = { backup: { repositories }, deletionPolicy: { backups: 'Delete' } };
  const valid = world({ spec, instances, status: { ...established, repositories: [] } });
  const resource = { ...valid.resource, spec: { ...valid.resource.spec, port: 'none' } };
  const observation = observe({
    ...valid,
    resource,
    objects: valid.children,
    probes: new Map(),
    settings: valid.cluster.settings,
  });
  expect(observation.invalid).toMatch(/port/);
  expect(decide('purging', observation)[0].command.type).toBe('EnsureRemotes');
});
