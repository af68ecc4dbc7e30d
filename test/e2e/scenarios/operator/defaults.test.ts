import { expect } from 'vitest';
import { poolerPods } from '../../support/pooled.ts';
import { objectsUnder, protectedBy, repositoryIn } from '../../support/s3.ts';
import { test } from '../../support/sandbox.ts';

const hourFromNow = (hours) => `${new Date(Date.now() + hours * 3_600_000).toISOString().slice(11, 13)}:00`;

test("the installation's defaults fill in what manifests leave out, and a change waits for the window", async ({
  sandbox,
  namespace,
}) => {
  const defaultsOf = (mark, memory) => ({
    imagePullSecrets: [{ name: mark }],
    tolerations: [{ key: mark, operator: 'Exists' }],
    labels: { tier: mark },
    resources: { requests: { cpu: '10m', memory } },
    repository,
  });
  const repository = await repositoryIn(namespace, 'shared');
  const operator = await sandbox.installOperator({ settings: { defaults: defaultsOf('one', '130Mi') } });
  const db = await sandbox.create({
    instances: 1,
    resources: undefined,
    poolers: [{ name: 'pooler', instances: 1 }],
    backup: { schedules: [{ name: 'nightly', cron: '@yearly' }] },
    maintenanceWindows: [{ start: hourFromNow(6), end: hourFromNow(7) }],
  });
  const group = await sandbox.createRedis({ instances: 1, sentinels: { instances: 1 } });
  const pods = async () => [
    await db.pod('db-1'),
    ...(await poolerPods(db)).filter(({ metadata }) => !metadata.deletionTimestamp),
  ];
  const marksOf = ({ metadata, spec }) => [
    metadata.labels.tier,
    spec.imagePullSecrets[0].name,
    spec.tolerations[0].key,
  ];
  const memory = async () => (await db.pod('db-1')).spec.containers[0].resources.requests.memory;

  await protectedBy(db);
  expect(await objectsUnder(`${namespace}/shared/${namespace}/db`)).not.toEqual({});
  await group.ready();
  expect((await group.backUp()).repository.s3.path).toBe(`${namespace}/shared/${namespace}/cache.redis`);
  const before = await pods();
  expect([...before, await group.pod('cache-redis-1')].flatMap(marksOf)).toEqual(Array(9).fill('one'));
  expect(await memory()).toBe('130Mi');
  await group.delete();

  await operator.configure({ settings: { defaults: defaultsOf('two', '140Mi') } });
  await db.shows({ Ready: 'True', PendingMaintenance: 'True', step: expect.stringMatching(/new defaults/) });
  expect((await pods()).map(({ metadata }) => metadata.uid)).toEqual(before.map(({ metadata }) => metadata.uid));
  expect(await db.change({ maintenanceWindows: null })).toEqual(['Restart db-1']);
  expect([(await pods()).flatMap(marksOf), await memory()]).toEqual([Array(6).fill('two'), '140Mi']);
});
