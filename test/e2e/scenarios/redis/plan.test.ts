import { expect } from 'vitest';
import { attempt, planAndApply } from '../../support/howdah.ts';
import { ON_VOLUMES, withRedisEnv } from '../../support/redis.ts';
import { test } from '../../support/sandbox.ts';

test('plan foresees the restarts of a group, and what a server would refuse', async ({ createRedis, namespace }) => {
  const plan = async (kind, spec) => {
    const manifest = { apiVersion: 'howdah.dev/v1alpha1', kind, metadata: { name: 'cache', namespace }, spec };
    return attempt(['plan', '-f', '-'], { input: JSON.stringify(manifest) });
  };
  expect((await plan('RedisFailover', {})).stdout).toMatch(/Create cache-redis-1, .*cache-sentinel-3, with no keys/);
  const group = await createRedis({ ...ON_VOLUMES, sentinels: { instances: 1 } });
  const { primary, replica } = await group.pair();
  expect(await planAndApply(group, { config: { 'maxmemory-policy': 'allkeys-lru' } })).toEqual([]);
  expect(await planAndApply(group, { config: { databases: 4 }, sentinels: withRedisEnv('new') })).toEqual([
    `Restart ${replica}`,
    `Switchover ${primary}`,
    `Restart ${primary}`,
    'Restart cache-sentinel-1',
  ]);

  const { spec } = await group.resource();
  const refused = await plan('RedisFailover', {
    ...spec,
    config: { 'no-such': 1 },
    users: [{ name: 'odd', rules: '+nonsense' }],
  });
  expect(refused).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/Refused: there is no setting no-such\n.*Refused: The user odd.*nonsense/),
  });
  expect((await plan('RedisFailover', { ...spec, sentinels: { quorum: 5 } })).stderr).toMatch(/can never be met/);
  expect((await plan('RedisBackup', { cluster: 'cache' })).stdout).toMatch(/Take the backup cache/);
});
