import { expect } from 'vitest';
import { fillDataDisk } from '../../support/faults.ts';
import { eventually, remove, sleep } from '../../support/kube.ts';
import { ON_VOLUMES } from '../../support/redis.ts';
import { test } from '../../support/sandbox.ts';

/** Stops the writer once every replica has what it wrote. */
async function settle(group, writer, replicas = 1) {
  await writer.stop();
  const client = await group.connect();
  await eventually(async () => {
    await client.set('settled', 1);
    expect(await client.wait(replicas, 1000)).toBe(replicas);
  });
}

test("cases 1 and 4: every key survives the loss of the master's volume, and a restart of every pod", async ({
  createRedis,
  namespace,
}) => {
  const group = await createRedis(ON_VOLUMES);
  const { primary } = await group.ready();
  const first = await group.startWriter();
  await settle(group, first);
  await remove('PersistentVolumeClaim', namespace, primary);
  await group.signal(primary, 'STOP');
  await remove('Pod', namespace, `${primary}-0`, { gracePeriodSeconds: 1 });
  await group.failsOverFrom(primary);
  expect(await first.lostKeys()).toEqual([]);

  const second = await group.startWriter({ throughSentinel: true });
  const pods = await group.incarnations();
  await Promise.all(Object.keys(pods).map((name) => remove('Pod', namespace, `${name}-0`, { gracePeriodSeconds: 1 })));
  await eventually(async () => {
    const uids = Object.values(await group.incarnations()).map(([uid]) => uid);
    expect(Object.values(pods).filter(([uid]) => uids.includes(uid))).toEqual([]);
  });
  await second.progresses();
  await group.ready();
  expect([await first.lostKeys(), await second.lostKeys()]).toEqual([[], []]);

  await second.stop();
  await group.delete();
  await group.apply({ instances: 1, sentinels: { instances: 1 } });
  await group.shows({ state: 'Failed', step: expect.stringMatching(/Add storage to start on it/) });
  await group.change(ON_VOLUMES);
  expect([await second.lostKeys(), await group.volumes()]).toEqual([[], [expect.stringMatching(/^cache-redis-1 /)]]);
});

test('cases 3 and 8: a master that restarts empty or wakes from a freeze becomes a replica', async ({
  createRedis,
}) => {
  const group = await createRedis({ instances: 3 });
  const { primary } = await group.ready();
  const before = await group.startWriter();
  await settle(group, before, 2);
  await group.signal(primary, 'KILL').catch(() => undefined);
  const { primary: second } = await group.failsOverFrom(primary);
  expect(await before.lostKeys()).toEqual([]);

  const writers = [await group.startWriter(), await group.startWriter({ throughSentinel: true })];
  await group.signal(second, 'STOP');
  await eventually(async () => expect([undefined, second]).not.toContain((await group.status()).primary));
  for (const writer of writers) await writer.progresses();
  await group.signal(second, 'CONT');
  const { primary: third } = await group.failsOverFrom(second);
  for (const writer of writers) expect(await writer.lostKeys()).toEqual([]);
  console.log(
    `A frozen Redis master stopped writes for ${writers.map((writer) => writer.longestGap()).join(' and ')} s`,
  );

  expect(await group.endpoints('redis-ro')).toContain(second);
  await group.cli(second, 'CONFIG', 'SET', 'masteruser', 'nobody');
  await group.cli(second, 'CLIENT', 'KILL', 'TYPE', 'master');
  await group.shows({
    primary: third,
    Redundant: 'True',
    step: expect.stringContaining(`The link from ${second} to the master is down`),
  });
  await eventually(async () => expect(await group.endpoints('redis-ro')).not.toContain(second));
  // The setting that was changed by hand is put back.
  await group.ready();
});

test('case 2: Sentinel fails over while the operator is down, which undoes nothing when it is back', async ({
  createRedis,
  operator,
}) => {
  const group = await createRedis();
  const { primary, replica } = await group.pair();
  const writer = await group.startWriter();
  await operator.scale(0);
  // The last two seconds may be lost, so some writes must be older than that.
  await sleep(2000);
  await group.signal(primary, 'KILL').catch(() => undefined);
  const killedAt = Date.now();
  await eventually(async () =>
    expect([await group.endpoints('redis'), await group.endpoints('redis-ro')]).toEqual([[replica], [primary]]),
  );
  await writer.progresses();
  const pods = await group.incarnations();
  await operator.scale(1);
  await group.shows({ Ready: 'True', primary: replica });
  expect([await group.incarnations(), await writer.lostKeys(killedAt - 2000)]).toEqual([pods, []]);

  const orphan = await group.request({ type: 'Restart', cluster: 'nobody' });
  expect((await group.outcome(orphan)).message).toMatch(/there is no cluster nobody/);
  await operator.configure({ settings: { keepFinishedOperations: '1s' } });
  await eventually(async () => expect(await group.get('RedisOperation', orphan)).toBeUndefined());
});

test('cases 9 and 10: a full disk is named and cured by a larger size, and a damaged AOF is set aside', async ({
  createRedis,
  namespace,
}) => {
  const group = await createRedis(ON_VOLUMES);
  const { primary, replica } = await group.pair();
  const writer = await group.startWriter();
  await group.exec(primary, ['bash', '-c', `${fillDataDisk(4096)}; head -c 20M /dev/zero >/data/rest; true`]);
  await (await group.connect()).set('large', 'x'.repeat(100_000)).catch(() => undefined);
  await group.shows({ Available: 'False', step: `The disk of ${primary} is full: raise storage.size` });
  await group.change({ storage: { size: '400Mi' } });
  await writer.progresses();

  const restartAfter = async (damage) => {
    const { uid } = (await group.pod(replica)).metadata;
    await group.signal(replica, 'STOP');
    await group.exec(replica, ['bash', '-c', `cd /data/appendonlydir && ${damage} $(ls -t *.incr.aof | head -1)`]);
    await remove('Pod', namespace, `${replica}-0`, { gracePeriodSeconds: 1 });
    await eventually(async () => expect((await group.pod(replica)).metadata.uid).not.toBe(uid));
    await eventually(async () => expect(await group.cli(replica, 'ROLE')).toContain('connected'));
    await group.ready();
    await writer.progresses();
    return group.exec(replica, ['ls', '/data']);
  };
  expect(await restartAfter('truncate -s -3')).not.toContain('damaged');
  expect(await restartAfter('sed -i 1inonsense')).toContain('damaged');
  expect(await group.operate({ type: 'Switchover' })).toMatch(/^Succeeded/);
  expect(await writer.lostKeys()).toEqual([]);
});
