import { expect, test } from 'vitest';
import { describeChange } from '../../../src/machines/common/updating/changes.ts';
import { wantedConfig } from '../../../src/machines/postgres/configuration/patroni-config.ts';
import { changesAhead } from '../../../src/machines/postgres/updating/changes.ts';
import { runChart } from '../../support/run-chart.ts';
import { decide, nodeOf, NOW, operationOf, world } from '../../support/world.ts';

const status = { firstReadyAt: new Date(NOW).toISOString(), dataID: '7' };
const stale = { madeFrom: { resources: { limits: { cpu: 1 } } } };
const blip = { member: { replication_state: undefined } };
const closed = [{ start: '01:00', end: '02:00' }];
const limit = (from, to) => ({
  member: { pending_restart_reason: { max_connections: { old_value: from, new_value: to } } },
});

function cluster(spec, [first, ...rest], more = {}) {
  const instances = Object.fromEntries(
    [{ primary: true, ...first }, ...rest].map((state, index) => [`db-${index + 1}`, state]),
  );
  return world({ spec: { instances: rest.length + 1, ...spec }, instances, status, ...more });
}

const ahead = (observation) => changesAhead(observation).map((change) => describeChange(change).split(' (')[0]);
const disruptions = async (observation) =>
  (await runChart(observation)).commands
    .filter(({ type }) => /^(Restart|RemoveVolume|StartRebuild)/.test(type))
    .map(({ type, instance }) => `${type} ${instance}`);

test('replicas go first, and the primary hands over last', () => {
  expect(ahead(cluster({}, [stale, stale, stale]))).toEqual(['restart db-2', 'restart db-3', 'switch over from db-1']);
});

test('a higher limit reaches standbys first, and a lower one the primary', () => {
  expect(ahead(cluster({}, [limit(100, 200), limit(100, 200)]))).toEqual(['restart db-2', 'switch over from db-1']);
  expect(ahead(cluster({}, [limit(100, 50), limit(100, 50)]))).toEqual(['restart PostgreSQL on db-1']);
  expect(ahead(cluster({}, [{}, limit(100, 50)]))).toEqual(['restart db-2']);
});

test('a standby that reconnects for a moment is not taken for one that is down', async () => {
  expect(await disruptions(cluster({ instances: 2 }, [{}, { down: true }, blip]))).toEqual([]);
  const misfit = { madeFrom: { storage: { size: '1Gi', className: 'old' } }, ...blip };
  expect(
    await disruptions(
      cluster({ maintenanceWindows: closed, storage: { size: '1Gi', className: 'local' } }, [{}, misfit]),
    ),
  ).toEqual([]);
});

test('a window holds a restart, but no repair and no operation', async () => {
  const spec = { maintenanceWindows: closed };
  expect(await disruptions(cluster(spec, [{}, limit(100, 200)]))).toEqual([]);
  expect(await disruptions(cluster(spec, [{}, { volumeDeleted: true }]))).toEqual(['StartRebuild db-2']);
  const extra = [operationOf({ type: 'Restart' }, { replaces: ['db-2-0'] })];
  expect(await disruptions(cluster(spec, [{}, {}], { extra }))).toEqual(['RestartInstance db-2']);
});

test('a rebuild that has lost its primary goes back to the old volume', async () => {
  const empty = { rebuilding: 'moved', report: { holds: 'nothing' } };
  const { commands } = await runChart(cluster({}, [{ primary: false, noPod: true }, empty]));
  expect(commands.filter(({ type }) => type === 'RemoveResource').map(({ target }) => target.name)).toEqual(['db-2.2']);
});

test('waking in the middle of a rebuild opens the gate first', async () => {
  const { commands } = await runChart(
    cluster({}, [{}, { rebuilding: 'moved', report: { holds: 'nothing' } }], { gate: { first: 'db-1' } }),
  );
  expect(commands).toContainEqual(expect.objectContaining({ type: 'SetGate', gate: { open: true } }));
});

test("a lone primary's stand-in is kept while the data has yet to be measured", async () => {
  const large = { madeFrom: { storage: { size: '9Gi' } } };
  expect(await disruptions(cluster({ instances: 1 }, [large, {}]))).toEqual([]);
});

test('a lone primary whose template rules out its node gets a stand-in, and not a restart', () => {
  const spec = { podTemplate: { spec: { nodeSelector: { disk: 'fast' } } } };
  const on = (labels) => ahead(cluster(spec, [{ madeFrom: {} }], { nodes: [nodeOf('n1', labels)] }))[0];
  expect([on({}), on({ disk: 'fast' })]).toEqual(['rebuild db-2', 'restart db-1']);
});

test("a small read replica does not cut the primary's WAL", () => {
  const spec = { instances: 1, storage: { size: '100Gi' }, readReplicas: [{ name: 'read', storage: { size: '1Gi' } }] };
  const config = wantedConfig(world({ spec, instances: { 'db-1': { primary: true }, 'db-read-r1': {} } }));
  expect(config.postgresql.parameters.max_slot_wal_keep_size).toBe('20480MB');
});

test('a replica is rebuilt only on lasting evidence, and only once', async () => {
  const copy = (timeline, lsn) => ({ holds: 'data', systemID: '7', timeline, lsn });
  const primary = { probe: { server: { wal: { timeline: 2, history: { 1: '0/5000' }, oldest: 0x1000 }, slots: [] } } };
  const astray = (volume, more, seconds = 30) =>
    disruptions(cluster({}, [primary, { ...blip, probe: { volume, unchangedSince: NOW - seconds * 1000 }, ...more }]));
  for (const hopeless of [copy(2, '0/FFF'), copy(1, '0/5000'), copy(3, '0/9000'), { holds: 'unreadable' }]) {
    expect(await astray(hopeless)).toEqual(['StartRebuild db-2']);
    expect(await astray(hopeless, {}, 5)).toEqual([]);
    expect(await astray(hopeless, { rebuilding: 'begun' })).not.toContain('StartRebuild db-2');
  }
  for (const other of [copy(2, '0/1000'), copy(1, '0/4FFF'), { ...copy(3, '0/0'), systemID: '8' }])
    expect(await astray(other)).toEqual([]);
  primary.member = { checkpoint_after_promote: false };
  expect(await astray(copy(1, '0/5000'))).toEqual([]);
});

test("the primary is probed again once a replica has come back, and that replica's invalid slot is renewed", () => {
  const checks = (lost, readySince) => {
    const probe = { at: NOW - 11_000, server: { slots: [{ name: 'db_2_0', lost }] } };
    const observation = world({ instances: { 'db-1': { primary: true, probe }, 'db-2': {} } });
    observation.instances[1].pod.readinessSince = readySince;
    return decide('checking', observation).flatMap(({ command }) => command?.type.match(/Probe|DropLostSlot/) ?? []);
  };
  expect(checks(false, NOW - 60_000)).toEqual([]);
  expect(checks(false, NOW - 5000)).toEqual(['Probe']);
  expect(checks(true, NOW - 60_000)).toEqual(['DropLostSlot', 'Probe']);
});

test.each(['ToBeDeletedByClusterAutoscaler', 'karpenter.sh/disrupted'])(
  'case 57: the primary leaves a node with the taint %s',
  (key) => {
    const nodes = [nodeOf('n1', {}, { taints: [{ key, effect: 'NoSchedule' }] }), nodeOf('n2')];
    expect(ahead(cluster({}, [{}, { node: 'n2' }], { nodes }))).toEqual(['switch over from db-1']);
  },
);
