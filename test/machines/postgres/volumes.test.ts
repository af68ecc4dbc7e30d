import { expect, test } from 'vitest';
import { changesAhead } from '../../../src/machines/postgres/updating/changes.ts';
import { decide, NOW, nodeOf, world } from '../../support/world.ts';

const [MiB, GiB] = [2 ** 20, 2 ** 30];
const status = { firstReadyAt: new Date(NOW).toISOString(), dataID: '7' };
const ZONE = 'topology.kubernetes.io/zone';

test.each([
  ['a zonal volume, whose first node is gone', { [ZONE]: 'a' }, {}, []],
  ['a zonal volume, in a zone that has no node for now', { [ZONE]: 'c' }, {}, []],
  ['a zonal volume, in a zone that the spec rules out', { [ZONE]: 'a' }, { [ZONE]: 'b' }, ['rebuild']],
  ['a zonal volume, and a label that a new node may have', { [ZONE]: 'a' }, { disk: 'fast' }, []],
  ['a local volume, whose node is gone', { 'kubernetes.io/hostname': 'n1' }, {}, ['rebuild']],
])('case 37: a Pending replica with %s', (_, volumeAffinity, nodeSelector, changes) => {
  const observation = world({
    spec: { podTemplate: { spec: { nodeSelector } } },
    instances: { 'db-1': { primary: true }, 'db-2': { down: true } },
    nodes: [nodeOf('n2', { [ZONE]: 'a' }), nodeOf('n3', { [ZONE]: 'b' })],
    volumeAffinity,
    status,
  });
  const message = "1 node(s) had volume node affinity conflict, 1 node(s) didn't match Pod's node affinity/selector";
  observation.instances[1].pod.problem = { cause: 'Unschedulable', message, since: 0 };
  expect(changesAhead(observation).map(({ kind }) => kind)).toEqual(changes);
});

test.each([
  ['a disk of its own', { diskBytes: GiB, usedBytes: 800 * MiB, dataBytes: 790 * MiB }, true],
  ["a directory on the node's disk", { diskBytes: 100 * GiB, usedBytes: 80 * GiB, dataBytes: 100 * MiB }, false],
  [
    'a directory on a small disk that others fill',
    { diskBytes: GiB, usedBytes: 800 * MiB, dataBytes: 100 * MiB },
    false,
  ],
])('case 58: whether a claim grows on %s', (_, probe, grows) => {
  const spec = { instances: 1, storage: { size: '1Gi', growTo: '200Gi' } };
  const observation = world({
    spec,
    status,
    instances: { 'db-1': { primary: true, probe: { ...probe, walBytes: 0 } } },
  });
  expect(decide('applyingSpec', observation).some(({ command }) => command?.type === 'ResizePVC')).toBe(grows);
});

test("case 58: the node's use of its disk does not keep small data from a smaller volume", () => {
  const probe = { diskBytes: 100 * GiB, usedBytes: 80 * GiB, dataBytes: 100 * MiB, walBytes: 0 };
  const madeFrom = { storage: { size: '9Gi' } };
  const observation = world({
    status,
    instances: { 'db-1': { primary: true, probe, madeFrom }, 'db-2': { madeFrom } },
  });
  expect(changesAhead(observation)[0]).toMatchObject({ kind: 'rebuild' });
  expect(changesAhead(observation)[0].refusal).toBeUndefined();
});

test('case 73: a replica that streams after a rewind is not rebuilt for what a probe read meanwhile', () => {
  const server = { wal: { timeline: 2, history: { 1: '0/5000' }, oldest: 0x1000 }, slots: [] };
  const probe = { volume: { holds: 'unreadable' }, unchangedSince: NOW - 30_000 };
  const ahead = (member) =>
    changesAhead(
      world({ status, instances: { 'db-1': { primary: true, probe: { server } }, 'db-2': { probe, member } } }),
    );
  expect(ahead({ timeline: 1 })).toEqual([]);
  expect(ahead({ timeline: 1, replication_state: undefined })).toHaveLength(1);
});

test('a rewound replica whose disk looks current is rebuilt once the primary refuses it the WAL that it starts from', () => {
  const server = { wal: { timeline: 2, history: { 1: '0/5000' }, oldest: 0x8000 }, slots: [] };
  const probe = { volume: { holds: 'data', systemID: '7', timeline: 2, lsn: '0/9000' }, unchangedSince: NOW - 30_000 };
  const member = { state: 'starting', replication_state: undefined };
  const aheadAfter = (logged) => {
    const observation = world({
      status,
      instances: { 'db-1': { primary: true, probe: { server } }, 'db-2': { probe, member } },
    });
    Object.assign(observation.instances[1].pod, { ready: false, readinessSince: NOW - 60_000 });
    const { key, version } = decide('checking', observation).find(({ command }) => command?.type === 'Diagnose').command
      .poll;
    const pollResults = new Map([[key, { at: NOW, since: NOW, version, diagnosis: { logged } }]]);
    return changesAhead({ ...observation, pollResults }).map(({ why }) => why);
  };
  expect(aheadAfter('FATAL: could not connect to the primary server')).toEqual([]);
  expect(aheadAfter('FATAL: ERROR: requested WAL segment 000000020000000000000007 has already been removed')).toEqual([
    'the primary no longer has the WAL that it needs',
  ]);
});
