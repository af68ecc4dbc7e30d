import { expect } from 'vitest';
import { eventually, list, sleep } from '../e2e/support/kube.ts';
import { ON_VOLUMES, withRedisEnv } from '../e2e/support/redis.ts';
import { repositoryIn } from '../e2e/support/s3.ts';
import { test } from '../e2e/support/sandbox.ts';
import { REDIS_FAULTS } from './catalog.ts';
import { drawRounds, instanceFor } from './rounds.ts';

const [seed, count] = [Number(process.env.FAULTS_SEED), Number(process.env.FAULTS_COUNT || 30)];

const GROUP_ACTIVITIES = {
  nothing: () => undefined,
  'a change of settings': (group, round) => group.edit({ config: { 'slowlog-max-len': 200 + round } }),
  'a rolling update': (group, round) => group.edit(withRedisEnv(`${round}`)),
  'a switchover': (group) => group.request({ type: 'Switchover' }),
  'a backup': (group) => group.request({}, 'RedisBackup'),
};

/** Ready, with nothing under way, by the master's own word too. */
function settled(group) {
  return eventually(async () => {
    const runs = await Promise.all(['RedisOperation', 'RedisBackup'].map((kind) => list(kind, group.namespace)));
    expect(runs.flat().filter(({ status }) => !status?.finishedAt)).toEqual([]);
    const status = await group.status();
    expect(status, status.step).toMatchObject({ Ready: 'True', Redundant: 'True' });
    expect((await group.cli(status.primary, 'INFO', 'replication')).match(/state=online/g)).toHaveLength(2);
    return status;
  }, 300);
}

test('faults strike a Redis group', async ({ createRedis, namespace }) => {
  const group = await createRedis({
    instances: 3,
    ...ON_VOLUMES,
    backup: { repositories: [await repositoryIn(namespace)] },
  });
  await settled(group);
  const writers = [
    await group.startWriter({ replicas: 2 }),
    await group.startWriter({ replicas: 2, throughSentinel: true }),
  ];
  const rounds = drawRounds(seed, count, Object.keys(REDIS_FAULTS), Object.keys(GROUP_ACTIVITIES), 16);
  for (const [index, { fault, activity, target, afterMs, seconds }] of rounds.entries()) {
    const server = instanceFor(target, await settled(group));
    console.log(
      `${new Date().toISOString()} ${index + 1}/${count}: ${fault} (${target}, ${seconds} s), during ${activity}`,
    );
    await GROUP_ACTIVITIES[activity](group, index);
    await sleep(afterMs);
    const end = await REDIS_FAULTS[fault](group, server);
    await sleep(end ? seconds * 1000 : 2000);
    await end?.();
    for (const writer of writers) await writer.progresses();
    await settled(group);
    for (const writer of writers) expect(await eventually(() => writer.lostKeys(), 60), 'lost keys').toEqual([]);
  }
  console.log(
    `Seed ${seed}: ${count} faults, ${writers.flatMap((each) => each.acknowledged).length} writes that both replicas confirmed`,
  );
});
