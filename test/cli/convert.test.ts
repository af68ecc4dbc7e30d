import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseAllDocuments } from 'yaml';
import { convertManifests } from '../../src/cli/convert/convert-manifests.ts';
import { parseManifests } from '../../src/cli/manifests/parse-manifests.ts';
import { SEED } from '../support/world.ts';

const ZALANDO = `
apiVersion: acid.zalan.do/v1
kind: postgresql
metadata: {name: shop, namespace: store}
spec:
  teamId: checkout
  numberOfInstances: 3
  postgresql: {version: "16", parameters: {work_mem: 8MB, wal_level: logical}}
  volume: {size: 5Gi, storageClass: fast, iops: 3000}
  users: {clerk: [createdb], robot: []}
  usersWithSecretRotation: [robot]
  databases: {orders: clerk}
  preparedDatabases: {stock: {schemas: {shelves: {defaultRoles: false}}}}
  enableConnectionPooler: true
  connectionPooler: {numberOfInstances: 3, maxDBConnections: 90}
  enableMasterLoadBalancer: true
  allowedSourceRanges: [192.0.2.0/24]
  maintenanceWindows: ["Sun:02:00-03:30"]
  patroni:
    synchronous_mode: true
    slots: {feed: {type: logical, database: orders, plugin: pgoutput}, spare: {type: physical}}
`;

const CLOUDNATIVE = `
apiVersion: postgresql.cnpg.io/v1
kind: Cluster
metadata: {name: shop}
spec:
  instances: 3
  imageName: registry.example.org:5000/postgresql:17.4-bookworm
  storage: {size: 5Gi}
  walStorage: {size: 2Gi, storageClass: fast}
  postgresql: {synchronous: {method: any, number: 1}, pg_hba: [hostssl all clerk all reject]}
  bootstrap: {initdb: {database: orders, owner: clerk, postInitSQL: [SELECT 1]}}
  managed: {roles: [{name: robot, login: true, connectionLimit: 5, validUntil: 2040-01-01T00:00:00Z}]}
  backup:
    retentionPolicy: 2w
    barmanObjectStore:
      destinationPath: https://shop.blob.core.windows.net/backups/old
      azureCredentials: {storageKey: {name: azure, key: KEY}}
---
apiVersion: postgresql.cnpg.io/v1
kind: ScheduledBackup
metadata: {name: shop-nightly}
spec: {cluster: {name: shop}, schedule: "0 30 2 * * *"}
---
apiVersion: postgresql.cnpg.io/v1
kind: Pooler
metadata: {name: shop-ro}
spec: {cluster: {name: shop}, type: ro, instances: 2, pgbouncer: {poolMode: transaction}}
---
apiVersion: postgresql.cnpg.io/v1
kind: Pooler
metadata: {name: stray}
spec: {cluster: {name: other}}
`;

const RADONDB = `
apiVersion: radondb.com/v1
kind: Pgcluster
metadata: {name: shop}
spec:
  clustername: shop
  ccpimagetag: debian-14.2-2.1.1
  PrimaryStorage: {size: 5Gi, storageclass: fast, storagetype: dynamic, matchLabels: ""}
  replicas: "2"
  port: "6432"
  user: clerk
  database: orders
  syncReplication: true
  pgBouncer: {replicas: 1}
  policies: audit
`;

function convert(text) {
  const { manifests, leftOut, problems } = convertManifests(parseManifests(text, 'old.yaml').manifests);
  return {
    spec: manifests[0]?.spec,
    listed: leftOut.map(({ field, cause }) => field || cause.split(' ')[0]),
    leftOut,
    problems,
  };
}

test("Zalando's", () => {
  const { spec, listed, problems } = convert(ZALANDO);
  expect(spec).toMatchObject({
    version: 16,
    instances: 3,
    storage: { size: '5Gi', className: 'fast' },
    replication: { mode: 'synchronous', slots: [{ name: 'feed', database: 'orders' }] },
    maintenanceWindows: [{ days: ['Sun'], start: '02:00', end: '03:30' }],
    poolers: [{ instances: 3, parameters: { max_db_connections: 30 } }],
    services: [{ target: 'primary', spec: { type: 'LoadBalancer', loadBalancerSourceRanges: ['192.0.2.0/24'] } }],
    databases: [
      { name: 'orders', owner: 'clerk' },
      { name: 'stock', owner: 'stock_owner', schemas: [{ name: 'shelves' }] },
    ],
  });
  expect(spec.parameters).toEqual({ work_mem: '8MB' });
  expect(spec.roles).toContainEqual({ name: 'robot', rotateEvery: '90d', overlap: '30d' });
  expect(spec.databases[1].grants).toContainEqual({ role: 'stock_reader', access: 'read' });
  expect([listed, problems]).toEqual([
    ['spec.parameters.wal_level', 'spec.teamId', 'spec.volume.iops', 'spec.patroni.slots.spare'],
    [],
  ]);
});

test("CloudNativePG's, with the objects that belong to it", () => {
  const { spec, listed, problems } = convert(CLOUDNATIVE);
  expect(spec).toMatchObject({
    version: 17,
    walStorage: { size: '2Gi', className: 'fast' },
    replication: { mode: 'strict', standbys: 1 },
    hba: ['hostssl all clerk all reject', 'hostssl all all all scram-sha-256'],
    roles: [{ name: 'clerk' }, { name: 'robot', connectionLimit: 5 }],
    databases: [{ name: 'orders', owner: 'clerk' }],
    poolers: [{ name: 'pooler-ro', target: 'replicas', mode: 'transaction' }],
    backup: {
      repositories: [
        { azure: { account: 'shop', container: 'backups', path: 'old/howdah/shop' }, retention: { days: 14 } },
      ],
      schedules: [{ name: 'nightly', cron: '30 2 * * *' }],
    },
  });
  expect(problems).toEqual([]);
  expect(listed).toEqual([
    'metadata.name',
    'spec.imageName',
    'spec.postgresql.synchronous.method',
    'spec.bootstrap.initdb.postInitSQL',
    'spec.managed.roles[0].validUntil',
    'spec.backup.barmanObjectStore.destinationPath',
    'spec.backup.barmanObjectStore.azureCredentials.storageKey',
    'kind',
  ]);
});

test("RadonDB's, of a version that Howdah does not run", () => {
  const { spec, listed, problems } = convert(RADONDB);
  expect(spec).toEqual({
    instances: 3,
    port: 6432,
    storage: { size: '5Gi', className: 'fast' },
    replication: { mode: 'synchronous' },
    roles: [{ name: 'clerk' }],
    databases: [{ name: 'orders', owner: 'clerk' }],
    poolers: [{ name: 'pgbouncer', instances: 1, mode: 'session' }],
  });
  expect([listed, problems]).toEqual([['spec.version', 'spec.ccpimagetag', 'spec.policies'], []]);
});

test('a size that is missing is not made up', () => {
  expect(convert(ZALANDO.replace('size: 5Gi, ', '')).problems).toMatchObject([
    { cause: expect.stringMatching(/^spec.storage.size/) },
  ]);
});

const pathsIn = (value, path = []) =>
  value && typeof value === 'object'
    ? [path, ...Object.entries(value).flatMap(([key, inner]) => pathsIn(inner, [...path, key]))]
    : [path];

test.each([ZALANDO, CLOUDNATIVE, RADONDB])(
  'no value of any type makes it fail, and no unknown field goes unsaid: %#',
  (text) => {
    const documents = parseAllDocuments(text).map((document) => document.toJS());
    const edited = (path, change) => {
      const copy = structuredClone(documents);
      const parent = path.slice(0, -1).reduce((inner, key) => inner[key], copy);
      parent[path.at(-1)] = change(parent[path.at(-1)]);
      return convert(copy.map((each) => JSON.stringify(each)).join('\n'));
    };
    const paths = pathsIn(documents).filter((path) => path[1] === 'spec');
    fc.assert(
      fc.property(fc.constantFrom(...paths), fc.jsonValue({ maxDepth: 2 }), (path, value) => {
        expect(edited(path, () => value).spec).toBeDefined();
      }),
      { ...SEED, numRuns: 100 },
    );
    expect(edited(['0', 'spec'], (spec) => ({ ...spec, novelty: false })).listed).toContain('spec.novelty');
  },
);
