import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { expect } from 'vitest';
import { Database, manifestOf, SMALL } from '../../support/database.ts';
import { api, apply, eventually, kubectl, list, remove, run, throughout } from '../../support/kube.ts';
import { backedUp, objectsUnder } from '../../support/s3.ts';
import { sharing, test } from '../../support/sandbox.ts';

// What GitOps tools, backup tools, meshes and autoscalers do to a cluster's objects.

test("case 40: Helm's wait lasts until a new cluster is ready", async ({ namespace, onTestFinished }) => {
  const chart = mkdtempSync(`${tmpdir()}/chart-`);
  onTestFinished(() => rmSync(chart, { recursive: true }));
  mkdirSync(`${chart}/templates`);
  writeFileSync(`${chart}/Chart.yaml`, 'apiVersion: v2\nname: shop\nversion: 1.0.0\n');
  // No operator takes it until its label is removed, so it has no status when Helm first looks.
  const manifest = manifestOf('db', namespace, { ...SMALL, instances: 1 }, { labels: { 'howdah-test': 'nobody' } });
  writeFileSync(`${chart}/templates/db.yaml`, JSON.stringify(manifest));
  let hasEnded = false;
  const installing = run('helm', ['install', 'shop', chart, '--namespace', namespace, '--wait']).finally(
    () => (hasEnded = true),
  );
  const db = new Database(namespace, 'db');
  await eventually(async () => expect(await db.resource()).toBeDefined());
  await throughout(5, () => expect(hasEnded).toBe(false));
  await kubectl('-n', namespace, 'label', 'pgc', 'db', 'howdah-test-');
  await installing;
  expect(await db.status()).toMatchObject({ Available: 'True' });
});

test('cases 36 and 41: a restored backup does not run again, and a deletion in the foreground deletes backups', async ({
  create,
  namespace,
}) => {
  const db = await backedUp({ create, namespace }, { deletionPolicy: { backups: 'Delete' } });
  const { name } = await db.backUp();
  const [saved, stored] = [await db.get('PostgresBackup', name), await objectsUnder(`${db.repository.s3.path}/backup`)];
  await remove('PostgresBackup', db.namespace, name);
  await apply({ ...saved, metadata: { name, namespace: db.namespace, annotations: saved.metadata.annotations } });
  expect(await db.outcome(name, 'PostgresBackup')).toMatchObject({
    phase: 'Succeeded',
    message: expect.stringMatching(/does not run again/),
    backup: saved.status.backup,
  });
  expect(await objectsUnder(`${db.repository.s3.path}/backup`)).toEqual(stored);

  await db.edit({ parameters: { FSYNC: false } });
  await db.shows({ Stalled: 'True' });
  await remove('PostgresCluster', db.namespace, 'db', { propagationPolicy: 'Foreground' });
  await eventually(async () => expect(await db.resource()).toBeUndefined());
  expect(await objectsUnder(db.repository.s3.path)).toEqual({});
  expect(await db.get('Secret', 'db.remotes')).toBeUndefined();
});

test('a deletion whose backups cannot be deleted ends, and says that they are left', async ({
  create,
  namespace,
  link,
}) => {
  const db = await backedUp(
    { create, namespace },
    { deletionPolicy: { backups: 'Delete' } },
    { s3: { endpoint: link.endpoint } },
  );
  link.cut();
  await db.delete();
  expect(await kubectl('-n', namespace, 'get', 'events')).toMatch(
    /Backups may be left, and must be removed by hand.*main/,
  );
  expect(await objectsUnder(db.repository.s3.path)).not.toEqual({});
});

test('case 71: a LimitRange that refuses the default request is quoted', async ({ create, namespace }) => {
  const limits = [{ type: 'Container', max: { memory: '256Mi' } }];
  await apply({ apiVersion: 'v1', kind: 'LimitRange', metadata: { name: 'small', namespace }, spec: { limits } });
  const db = await create({ instances: 1, resources: undefined });
  await db.shows({ step: expect.stringMatching(/has no pod: .*512Mi.*Howdah's default requests/) });
  await db.edit({ resources: SMALL.resources });
  await db.ready();
});

const inTurn = sharing(({ create }) => create());

inTurn('case 56: a headless Service names every port by which members reach each other', async ({ db }) => {
  const { spec } = await db.get('Service', 'db--pods');
  expect(spec).toMatchObject({ clusterIP: 'None', publishNotReadyAddresses: true });
  expect(spec.ports.map(({ name, port }) => `${name} ${port}`)).toEqual([
    'tcp-postgres 5432',
    'tcp-patroni 8008',
    'tcp-hold 8009',
  ]);
  await eventually(async () => expect(await db.endpoints('-pods')).toEqual(['db-1', 'db-2']));
});

inTurn("case 57: the primary's budget can be relaxed, and all budgets turned off", async ({ db, namespace }) => {
  const { primary } = await db.ready();
  const evict = () =>
    api.json({
      method: 'POST',
      path: `/api/v1/namespaces/${namespace}/pods/${primary}-0/eviction`,
      body: {
        apiVersion: 'policy/v1',
        kind: 'Eviction',
        metadata: { name: `${primary}-0` },
        deleteOptions: { dryRun: ['All'] },
      },
    });
  expect((await db.pod(primary)).metadata.annotations['cluster-autoscaler.kubernetes.io/safe-to-evict']).toBe('true');
  await expect(evict()).rejects.toThrow(/disruption budget/);
  expect(await db.change({ disruptionBudget: { protectPrimary: false } })).toEqual([]);
  await eventually(evict);
  expect(await db.change({ disruptionBudget: { enabled: false } })).toEqual([]);
  expect(await list('PodDisruptionBudget', namespace)).toEqual([]);
});
