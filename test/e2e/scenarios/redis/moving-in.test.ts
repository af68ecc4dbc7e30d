import { expect } from 'vitest';
import { attempt } from '../../support/howdah.ts';
import { ON_VOLUMES } from '../../support/redis.ts';
import { test } from '../../support/sandbox.ts';
import { putSecret } from '../../support/secrets.ts';

test('a group follows another Redis, and takes over with every write that that one acknowledged', async ({
  createRedis,
  namespace,
}) => {
  const users = [{ name: 'app' }, { name: 'mover', rules: '+psync +replconf +ping +info +config|get +config|set' }];
  const old = await createRedis({ instances: 1, sentinels: { instances: 1 }, users }, 'old');
  await old.ready();
  const writer = await old.startWriter();
  const { host, username, password } = await old.secret('mover');
  await putSecret(namespace, 'login', { username, password: 'wrong' });
  const group = await createRedis({ ...ON_VOLUMES, source: { follow: { host, credentialsSecret: 'login' } } });
  await group.shows({ step: expect.stringMatching(/cannot copy .*WRONGPASS/) });
  expect(await group.operate({ type: 'Cutover' })).toMatch(/^Failed.*has not caught up/);

  await putSecret(namespace, 'login', { username, password: `${password}\n` });
  await group.shows({ step: expect.stringMatching(/ready for a Cutover/), Available: 'False' });
  await expect((await group.connect()).set('early', 1)).rejects.toThrow(/READONLY|closed|timed out/);
  expect((await attempt(['-n', namespace, 'cutover', 'cache', '--yes'])).stdout).toMatch(/^Succeeded: Took over/);
  await writer.stop();
  await group.ready();
  writer.group = group;
  expect(await writer.lostKeys()).toEqual([]);

  // It never follows again, though the source stays in its spec.
  const own = await group.startWriter();
  expect(await group.operate({ type: 'Restart' })).toMatch(/^Succeeded/);
  expect([await writer.lostKeys(), await own.lostKeys()]).toEqual([[], []]);
});
