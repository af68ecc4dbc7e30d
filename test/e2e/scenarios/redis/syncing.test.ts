import { expect } from 'vitest';
import { eventually, sleep, throughout } from '../../support/kube.ts';
import { test } from '../../support/sandbox.ts';

const fill = (client, keys, bytes) =>
  client.eval("for n = 1, ARGV[1] do redis.call('SET', n, string.rep('x', ARGV[2])) end", 0, keys, bytes);

test('case 7: a server that loads for over a minute is neither restarted, nor ready, nor routed to', async ({
  createRedis,
}) => {
  const config = { 'key-load-delay': 20_000, 'loading-process-events-interval-bytes': 1024 };
  const group = await createRedis({ instances: 1, sentinels: { instances: 1 }, config });
  await group.ready();
  await fill(await group.connect(), 4500, 10);
  await group.edit({ instances: 2 });
  await group.shows({ step: 'Waiting for cache-redis-2 to load its data' });
  const pods = await group.incarnations();
  await throughout(62, async () => {
    expect(await group.status()).toMatchObject({ Available: 'True', Redundant: 'False', readyInstances: '1/2' });
    expect(await group.endpoints('redis-ro')).toEqual([]);
  });
  await group.signal('cache-redis-2', 'STOP');
  await sleep(6000);
  await group.signal('cache-redis-2', 'CONT');
  await group.ready();
  expect([await group.incarnations(), await group.cli('cache-redis-2', 'DBSIZE')]).toEqual([pods, '4500']);
});

test('case 11: a full sync under heavy writes ends at the first try, within the memory limit', async ({
  createRedis,
}) => {
  // The sync takes some seconds, in which more is written than the server's own buffer would take for long.
  const config = { 'rdb-key-save-delay': 1000 };
  const group = await createRedis({
    instances: 1,
    sentinels: { instances: 1 },
    config,
    resources: { requests: { cpu: '1m', memory: '32Mi' }, limits: { memory: '1Gi' } },
  });
  const { primary } = await group.ready();
  const client = await group.connect({ commandTimeout: 60_000, socketTimeout: 60_000 });
  await fill(client, 5000, 20_000);
  const pods = await group.incarnations();
  await group.edit({ instances: 2 });
  await eventually(async () => {
    for (let burst = 0; burst < 10; burst++) await Promise.all([fill(client, 75, 20_000), sleep(100)]);
    expect(await group.status()).toMatchObject({ Ready: 'True', Redundant: 'True' });
  });
  expect(await client.info('stats')).toMatch(/^sync_full:1\s/m);
  expect((await group.incarnations())[primary]).toEqual(pods[primary]);
});

test('a replica from outside the group makes no Sentinel restart', async ({ createRedis }) => {
  const lone = { instances: 1, sentinels: { instances: 1 } };
  const group = await createRedis({ ...lone, users: [{ name: 'mover', rules: '+psync +replconf +ping' }] });
  await group.ready();
  const { host, masterName } = await group.secret('mover');
  const sentinelRun = async () => /run_id:\w+/.exec(await group.cli('cache-sentinel-1', 'INFO', 'server'))[0];
  const before = await sentinelRun();
  await createRedis({ ...lone, source: { follow: { host, credentialsSecret: 'cache-user-mover' } } }, 'next');
  await eventually(async () =>
    expect(await group.cli('cache-sentinel-1', 'SENTINEL', 'REPLICAS', masterName)).toContain('s_down'),
  );
  await throughout(6, async () => expect(await sentinelRun()).toBe(before));
});
