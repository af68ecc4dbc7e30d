import fc from 'fast-check';
import { beforeAll, expect, test } from 'vitest';
import { isUp, lockHolder } from '../../../src/machines/postgres/members/health.ts';
import { runChart } from '../../support/run-chart.ts';
import { NOW, operationOf, SEED, world } from '../../support/world.ts';

const often = (usual, weight, ...rare) =>
  fc.oneof({ arbitrary: fc.constant(usual), weight }, { arbitrary: fc.constantFrom(...rare), weight: 1 });
const pending = (from, to) => ({ pending_restart_reason: { max_connections: { old_value: from, new_value: to } } });

const instance = fc.record({
  health: often(
    {},
    4,
    { down: true },
    { terminating: true },
    { noPod: true },
    { member: { replication_state: undefined } },
    { member: { timeline: 1 } },
  ),
  origin: often(
    {},
    1,
    { resources: { limits: { cpu: 1 } } },
    { storage: { size: '1Gi', className: 'old' } },
    { storage: { size: '9Gi' } },
  ),
  restart: often({}, 4, pending(100, 200), pending(100, 50)),
  volume: often({}, 9, { volumeDeleted: true }, { rebuilding: 'begun' }, { rebuilding: 'moved' }),
  node: often('n1', 7, 'drained'),
});

const worlds = fc
  .record({
    members: fc.array(instance, { minLength: 1, maxLength: 4 }),
    readReplica: fc.option(instance, { freq: 2 }),
    primary: often(0, 2, 1, 2, 3, -1),
    surplus: often(0, 3, 1, 2),
    windows: often([], 4, [{ start: '01:00', end: '02:00' }]),
    pause: often(undefined, 3, 'true', 'reconcile', 'maintenance', 'hibernate', 'typo'),
    operation: often(undefined, 3, 'Restart', 'Rebuild', 'Switchover'),
    target: fc.integer({ min: 1, max: 4 }),
  })
  .map(({ members, readReplica, primary, surplus, windows, pause, operation, target }) => {
    const readReplicas = readReplica ? [{ name: 'read' }] : [];
    const storage = { size: '1Gi', className: 'local' };
    const spec = {
      instances: Math.max(members.length - surplus, 1),
      storage,
      readReplicas,
      maintenanceWindows: windows,
    };
    const stateOf = ({ health, origin, restart, volume, node }, isPrimary) => ({
      ...(isPrimary
        ? { primary: true, probe: { diskBytes: 2 ** 30, usedBytes: 2 ** 27, dataBytes: 2 ** 27, walBytes: 0 } }
        : health),
      ...volume,
      node,
      member: { ...restart, ...(isPrimary ? {} : health.member) },
      madeFrom: { ...spec, ...origin },
    });
    const instances = Object.fromEntries(
      members.map((each, index) => [`db-${index + 1}`, stateOf(each, index === primary)]),
    );
    if (readReplica) instances['db-read-r1'] = stateOf(readReplica, false);
    const name = `db-${target}`;
    const statuses = {
      Restart: { replaces: [`${name}-0`] },
      Rebuild: { replaces: [name] },
      Switchover: { from: `db-${primary + 1}`, to: name },
    };
    return world({
      spec,
      instances,
      status: { firstReadyAt: new Date(NOW).toISOString(), dataID: '7' },
      metadata: { annotations: pause ? { 'howdah.dev/pause': pause } : {} },
      nodes: [{ metadata: { name: 'drained' }, spec: { unschedulable: true } }],
      extra: operation ? [operationOf({ type: operation, instance: name }, statuses[operation])] : [],
    });
  });

/** The instance that a command stops, or whose present data it gives up. */
function victimOf({ instances }, command) {
  if (['RestartInstance', 'RestartPostgres', 'StartRebuild', 'StopInstance'].includes(command.type)) {
    return instances.find(({ name }) => name === command.instance);
  }
  if (command.type !== 'RemoveVolume' && command.type !== 'RemoveResource') return undefined;
  const { kind, name } = command.target;
  // A deleted claim, or a deleted workload, is a removal that was decided before.
  const inUse = ({ volume, pod }) => volume && !volume.terminating && (pod?.volume ?? volume.name);
  return instances.find((each) =>
    kind === 'PersistentVolumeClaim'
      ? inUse(each) === name
      : inUse(each) && [each.name, `${each.name}-0`].includes(name),
  );
}

let runs;
beforeAll(async () => {
  runs = [];
  for (const observation of fc.sample(worlds, { ...SEED, numRuns: 400 })) {
    const { commands, state } = await runChart(observation);
    const hits = commands
      .map((command) => ({ command, victim: victimOf(observation, command) }))
      .filter(({ victim }) => victim);
    runs.push({ observation, commands, state, hits });
  }
}, 120_000);

test('the worlds reach every kind of disruption, so that the properties are not empty', () => {
  const types = new Set(runs.flatMap(({ hits }) => hits.map(({ command }) => command.type)));
  expect([...types].sort((a, b) => a.localeCompare(b))).toEqual([
    'RemoveVolume',
    'RestartInstance',
    'RestartPostgres',
    'StartRebuild',
    'StopInstance',
  ]);
  expect(runs.filter(({ commands }) => commands.some(({ changes }) => changes?.switchover)).length).toBeGreaterThan(5);
  expect(runs.filter(({ state }) => state === 'Paused').length).toBeGreaterThan(50);
});

test('a member that is up is taken down only alone, and only while all that stay are up', () => {
  for (const [index, { observation, hits }] of runs.entries()) {
    const working = [...new Set(hits.map(({ victim }) => victim))].filter((victim) => isUp(observation, victim));
    const down = observation.instances.filter((each) => each.wanted && !isUp(observation, each));
    expect(working.length === 0 || working.length + down.length === 1, `world ${index}`).toBe(true);
  }
});

test('the primary is never removed or rebuilt, and gets a new pod only when nobody could take over', () => {
  for (const [index, { observation, hits }] of runs.entries()) {
    const hasPeers = observation.instances.filter(({ group }) => !group.name).length > 1;
    const onPrimary = hits
      .filter(({ victim }) => victim === lockHolder(observation))
      .map(({ command }) => command.type);
    expect(hasPeers ? ['RestartPostgres'] : ['RestartPostgres', 'RestartInstance'], `world ${index}`).toEqual(
      expect.arrayContaining(onPrimary),
    );
  }
});

test('with no primary, no copy of the data is given up', () => {
  for (const [index, { observation, hits }] of runs.entries()) {
    const losses = hits.filter(({ command }) => !['RestartInstance', 'StopInstance'].includes(command.type));
    expect(lockHolder(observation) ? [] : losses, `world ${index}`).toEqual([]);
  }
});

test('a pause allows only status and routing, and what that pause is for', () => {
  const always = ['WriteStatus', 'WriteOperation', 'EnsureService', 'UnlabelPrimary'];
  const allowed = {
    reconcile: always,
    maintenance: [...always, 'ConfigurePatroni'],
    hibernate: [...always, 'ConfigurePatroni', 'NoteLastPrimary', 'SetGate', 'StopInstance'],
  };
  for (const [index, { observation, commands, state }] of runs.entries()) {
    if (!observation.pause) continue;
    expect(state, `world ${index}`).toBe('Paused');
    expect(allowed[observation.pause.mode], `world ${index}`).toEqual(
      expect.arrayContaining(commands.map(({ type }) => type)),
    );
    expect(
      commands.filter(({ changes }) => changes?.switchover),
      `world ${index}`,
    ).toEqual([]);
  }
});
