import { expect } from 'vitest';
import { attempt } from '../../support/howdah.ts';
import { eventually, throughout } from '../../support/kube.ts';
import { ON_VOLUMES, withRedisEnv } from '../../support/redis.ts';
import { test } from '../../support/sandbox.ts';
import { putSecret } from '../../support/secrets.ts';

const PAUSE = 'howdah.dev/pause';

test('a switchover, a rolling update, a rebuild and hibernation lose no write', async ({ createRedis, namespace }) => {
  const group = await createRedis(ON_VOLUMES);
  const { primary, replica } = await group.pair();
  const writers = [await group.startWriter(), await group.startWriter({ throughSentinel: true })];
  const loseNothing = async () => {
    for (const writer of writers) {
      await writer.progresses();
      expect(await writer.lostKeys()).toEqual([]);
    }
  };
  const howdah = async (...words) => (await attempt(['-n', namespace, ...words])).stdout;
  expect(await howdah('switchover', 'cache')).toBe(`Succeeded: ${replica} is the primary\n`);
  await loseNothing();
  console.log(`A Redis switchover stopped writes for ${writers.map((writer) => writer.longestGap()).join(' and ')} s`);
  expect([await group.endpoints('redis'), await howdah('redis-cli', 'cache', '--', 'ROLE')]).toEqual([
    [replica],
    expect.stringMatching(/^master/),
  ]);
  expect(await howdah('status')).toMatch(/rf\/cache +\w+ +2\/2/);

  expect(await group.change(withRedisEnv('rolled'))).toEqual([
    `Restart ${primary}`,
    `Switchover ${replica}`,
    `Restart ${replica}`,
  ]);
  expect(await group.operate({ type: 'Rebuild', instance: replica })).toMatch(/^Succeeded/);
  await group.change({ storage: { size: '400Mi' } });
  expect(await group.volumes()).toEqual([`${primary} local 400Mi`, `${replica}.2 local 400Mi`].sort());
  await loseNothing();

  await group.annotate({ [PAUSE]: 'hibernate' });
  await group.shows({ state: 'Paused', step: expect.stringMatching(/^Hibernating/) });
  expect(await group.children('Pod')).toEqual([]);
  await group.annotate({ [PAUSE]: null });
  await group.ready();
  await loseNothing();
});

test('a switchover reaches its target while the Sentinels take the other replica for unsynced', async ({
  createRedis,
}) => {
  const group = await createRedis({ instances: 3 });
  const { primary } = await group.ready();
  const [target, other] = [1, 2, 3].map((ordinal) => `cache-redis-${ordinal}`).filter((name) => name !== primary);
  const writer = await group.startWriter();
  const { masterName } = await group.secret();
  await group.cli(other, 'CONFIG', 'SET', 'replica-priority', 0);
  for (const ordinal of [1, 2, 3])
    await eventually(async () => {
      const replicas = await group.cli(`cache-sentinel-${ordinal}`, 'SENTINEL', 'REPLICAS', masterName);
      expect(replicas.match(/(?<=^slave-priority\n)\d+/gm).sort()).toEqual(['0', '100']);
    }, 60);
  expect(await group.operate({ type: 'Switchover', instance: target })).toBe(`Succeeded: ${target} is the primary`);
  expect(await writer.lostKeys()).toEqual([]);
});

test('settings and users apply live, bad ones are named, and a new password fails no login', async ({
  createRedis,
  namespace,
}) => {
  const group = await createRedis({ instances: 1, sentinels: { instances: 1 }, config: { 'no-such': 1 } });
  await group.shows({ state: 'Failed', step: 'config is refused: there is no setting no-such' });
  const text = 'a "b" \\ \nrequirepass é';
  await group.change({ config: { 'no-such': null, 'availability-zone': text } });
  const { primary } = await group.status();
  const setting = async (name) => (await group.cli(primary, 'CONFIG', 'GET', name)).slice(name.length + 1);
  const writer = await group.startWriter();
  expect(await setting('availability-zone')).toBe(text);

  expect(await group.change({ config: { 'availability-zone': null, 'maxmemory-policy': 'allkeys-lru' } })).toEqual([]);
  expect([await setting('availability-zone'), await setting('maxmemory-policy')]).toEqual(['', 'allkeys-lru']);
  await group.edit({ config: { 'maxmemory-policy': 'sometimes' } });
  await group.shows({ Stalled: 'True', step: expect.stringMatching(/maxmemory-policy cannot be "sometimes"/) });
  await group.edit({ config: { 'maxmemory-policy': null, dir: '/tmp' } });
  await group.shows({ Stalled: 'True', step: expect.stringMatching(/Howdah manages the setting dir/) });
  expect(await setting('maxmemory-policy')).toBe('allkeys-lru');

  await putSecret(namespace, 'own', { password: 'first one\n' });
  const users = (rules) => [
    { name: 'app', rotateEvery: '10s' },
    { name: 'reader', rules, passwordSecret: 'own' },
  ];
  await group.edit({ config: { dir: null }, users: users('~* +nonsense') });
  await group.shows({ step: expect.stringMatching(/The user reader is not as defined.*nonsense/) });
  await group.change({ users: users('~* +@read +info') });
  await expect((await group.connect({ user: 'reader' })).set('a', 1)).rejects.toThrow(/NOPERM/);
  await expect(
    (await group.connect({ username: null, password: null, enableReadyCheck: false })).get('a'),
  ).rejects.toThrow(/NOAUTH/);

  const first = await group.secret();
  await putSecret(namespace, 'own', { password: 'second' });
  await eventually(async () => {
    expect(await (await group.connect()).ping()).toBe('PONG');
    expect((await group.secret('reader')).password).toBe('second');
  });
  expect((await group.secret()).password).not.toBe(first.password);
  expect(await (await group.connect({ user: 'reader', password: 'first one' })).dbsize()).toBeGreaterThan(0);
  expect(writer.errors).toBe(0);

  // A lone server that has its keys in memory restarts with another standing in.
  expect(await group.change({ users: [], config: { databases: 4 } })).toContain(`Restart ${primary}`);
  expect([await setting('databases'), await writer.lostKeys(), await group.get('Secret', 'cache-user-reader')]).toEqual(
    ['4', [], undefined],
  );
  await group.annotate({ [PAUSE]: 'hibernate' });
  await group.shows({ Stalled: 'True', Available: 'True', step: expect.stringMatching(/would lose every key/) });
});

test("case 5: after scaling, each Sentinel lists today's replicas and peers, and in maintenance none fails over", async ({
  createRedis,
}) => {
  const group = await createRedis({ instances: 3, sentinels: { instances: 4, downAfter: '3s' } });
  const { primary: first } = await group.ready();
  const writer = await group.startWriter();
  // The one that is to leave leads. It may have started first.
  if (first !== 'cache-redis-3')
    expect(await group.operate({ type: 'Switchover', instance: 'cache-redis-3' })).toMatch(/^Succeeded/);
  await group.shows({ primary: 'cache-redis-3' });
  await group.change({ instances: 2, sentinels: { instances: 3, ...withRedisEnv('rolled') } });
  expect(await writer.lostKeys()).toEqual([]);
  const { masterName } = await group.secret();
  const listed = async (ordinal) =>
    (await group.cli(`cache-sentinel-${ordinal}`, 'SENTINEL', 'MASTER', masterName)).match(
      /(?<=^num-(slaves|other-sentinels)\n)\d+/gm,
    );
  for (const ordinal of [1, 2, 3]) await eventually(async () => expect(await listed(ordinal)).toEqual(['1', '2']), 60);
  expect(await group.children('Service')).toHaveLength(3 + 2 + 3);

  const { primary, replica } = await group.pair();
  await group.annotate({ [PAUSE]: 'maintenance' });
  await group.shows({ Reconciling: 'False', step: expect.stringMatching(/with failover off/) });
  await group.signal(primary, 'STOP');
  await throughout(8, async () => expect(await group.cli(replica, 'ROLE')).toMatch(/^slave/));
  await group.annotate({ [PAUSE]: null });
  await group.shows({ primary: replica });
  await group.signal(primary, 'CONT');
  await group.ready();
});
