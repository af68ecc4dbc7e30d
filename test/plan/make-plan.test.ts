import { expect, test } from 'vitest';
import { makePlan } from '../../src/plan/postgres/make-plan.ts';
import { clusterOf, NOW, nodeOf, world } from '../support/world.ts';

const bigger = { resources: { limits: { memory: '2Gi' } } };
const server = {
  shared_buffers: { setting: '16384', unit: '8kB', boot: '16384' },
  max_connections: { setting: '100', unit: null, boot: '100' },
};

/** The plan for applying `spec` to a settled cluster of two instances, or of `count`. */
function planOf(spec, { count = 2, annotations, before } = {}) {
  const madeFrom = { instances: count };
  const instances = Object.fromEntries(
    Array.from({ length: count }, (_, index) => [`db-${index + 1}`, { primary: index === 0, madeFrom }]),
  );
  const common = {
    instances,
    status: { firstReadyAt: new Date(NOW).toISOString() },
    nodes: [nodeOf('n1')],
  };
  const { store } = world({ ...common, spec: madeFrom });
  const observation = { ...world({ ...common, spec: { ...madeFrom, ...spec }, metadata: { annotations } }), store };
  const servers = new Map(Object.keys(instances).map((name) => [name, server]));
  return makePlan({
    observation,
    before: { spec: before && clusterOf(before).spec },
    servers,
  });
}

const outline = (plan) =>
  plan.steps
    .filter(({ action }) => action !== 'apply')
    .map(({ action, instance, waitsFor }) => [action, instance, waitsFor].filter(Boolean).join(' '));

test.each([
  [{}, []],
  [{ parameters: { work_mem: '8MB' } }, ['reload']],
  [{ parameters: { shared_buffers: '128MB' } }, ['reload']],
  [{ parameters: { shared_buffers: '1GB' } }, ['reload', 'restart db-2', 'switchover db-1']],
  [{ parameters: { max_connections: 50 } }, ['reload', 'restart db-1', 'restart db-2']],
  [bigger, ['restart db-2', 'switchover db-1', 'restart db-1']],
  [{ instances: 3, storage: { size: '2Gi' } }, ['resize db-1', 'resize db-2', 'clone db-3', 'reload']],
  [{ instances: 1 }, ['remove db-2']],
])('%j', (spec, expected) => {
  expect(outline(planOf(spec))).toEqual(expected);
});

test('what waits for a window, or for the end of a pause, says so', () => {
  const maintenanceWindows = [{ start: '01:00', end: '02:00' }];
  expect(outline(planOf({ ...bigger, instances: 2, maintenanceWindows }, { count: 3 }))).toEqual([
    'remove db-3',
    'restart db-2 window',
    'switchover db-1 window',
    'restart db-1 window',
  ]);
  expect(outline(planOf({ instances: 1 }, { annotations: { 'howdah.dev/pause': 'hibernate' } }))).toEqual([
    'stop',
    'remove db-2 resume',
  ]);
});

test('a local volume that cannot follow its pod is rebuilt', () => {
  const plan = planOf({ podTemplate: { spec: { nodeSelector: { disk: 'fast' } } } });
  expect(outline(plan)).toEqual(['restart db-2', 'rebuild db-2', 'switchover db-1', 'restart db-1', 'rebuild db-1']);
});

test('it says what clients will see', () => {
  const seen = (spec, options) => planOf(spec, options).steps.flatMap(({ clients }) => clients ?? []);
  expect(seen({ parameters: { work_mem: '8MB' } })).toEqual([]);
  expect(seen({ hba: ['hostssl all all 192.0.2.0/24 scram-sha-256'] })).toEqual([
    'new connections must pass the new hba lines',
  ]);
  expect(seen(bigger, { count: 1 })).toEqual(['the database is down while it restarts']);
  expect(seen({ ...bigger, replication: { mode: 'strict' } })[0]).toMatch(/commits block/);
});

test.each([
  [{ poolers: [{ name: 'a' }] }, { poolers: [{ name: 'a', instances: 3 }] }, /^Scale the pooler a to 3/],
  [{ poolers: [{ name: 'a' }] }, { poolers: [{ name: 'a', mode: 'session' }] }, /^Replace the pods of the pooler a/],
  [{ poolers: [{ name: 'a' }] }, {}, /^Remove the pooler a/],
  [{}, { poolers: [{ name: 'a' }] }, /^Start the pooler a/],
  [{}, { tls: { issuerRef: { name: 'vault' } } }, /^Serve a certificate from the Issuer vault/],
  [{ monitoring: {} }, { monitoring: { enabled: false } }, /^Stop serving metrics/],
  [{}, { logTables: true }, /^Make the table howdah.log/],
])('from %j to %j', (was, spec, step) => {
  const descriptions = (before) => planOf(spec, { before }).steps.map(({ description }) => description);
  expect(descriptions(was)).toContainEqual(expect.stringMatching(step));
  expect(descriptions(spec)).not.toContainEqual(expect.stringMatching(step));
});

test('a change that would be refused is no step', () => {
  const plan = planOf({ storage: { size: '1Gi', className: 'missing' } });
  expect([outline(plan), plan.refusals[0]]).toEqual([
    [],
    expect.stringContaining('storage class missing does not exist'),
  ]);
});

test.each([
  [{ parameters: { shared_buffers: '1GB' } }, /^shared_buffers is 1GB, but db-1 requests 512Mi/],
  [{ parameters: { shared_buffers: 400_000 }, ...bigger }, /but db-1 is limited to 2Gi/],
  [{ poolers: [{ name: 'a', instances: 5 }] }, /^The poolers may open 100 connections to the primary, which has 93/],
  [{ databases: [{ name: 'a', extensions: [{ name: 'postgis' }] }] }, /postgis needs the full variant/],
  [{ deletionPolicy: { volumes: 'Delete' } }, /no longer be kept/],
])('%j brings a warning, which the next plan does not repeat', (spec, warning) => {
  expect(planOf(spec, { before: {} }).warnings).toEqual([expect.stringMatching(warning)]);
  expect(planOf(spec, { before: spec }).warnings).toEqual([]);
});

test.each([
  { parameters: { shared_buffers: '1GB' }, ...bigger },
  { poolers: [{ name: 'a', instances: 5, parameters: { max_db_connections: 10 } }] },
  { poolers: [{ name: 'a', instances: 5 }], parameters: { max_connections: 200 } },
])('%j brings no warning', (spec) => {
  expect(planOf(spec, { before: {} }).warnings).toEqual([]);
});
