import { expect } from 'vitest';
import { CONTAINER_SECURITY } from '../../../../src/builders/common/pod-template.ts';
import { attempt } from '../../support/howdah.ts';
import { apply, eventually, get } from '../../support/kube.ts';
import { ON_VOLUMES, RedisGroup } from '../../support/redis.ts';
import { test } from '../../support/sandbox.ts';
import { putSecret } from '../../support/secrets.ts';

async function startPlainServer(namespace) {
  const mover = 'mover on >moving +psync +replconf +ping +info +config|get +config|set'.split(' ');
  const container = {
    name: 'redis',
    image: process.env.HOWDAH_REDIS_IMAGE,
    args: ['valkey-server', '--dir', '/tmp', '--requirepass', 'any', '--user', ...mover],
    securityContext: { ...CONTAINER_SECURITY, readOnlyRootFilesystem: false },
  };
  const securityContext = { runAsNonRoot: true, seccompProfile: { type: 'RuntimeDefault' } };
  await eventually(() =>
    apply({
      apiVersion: 'v1',
      kind: 'Pod',
      metadata: { name: 'old', namespace },
      spec: { containers: [container], securityContext },
    }),
  );
  return eventually(async () => (await get('Pod', namespace, 'old')).status.podIP.trim());
}

test('a group follows another Redis, and takes over with every write that that one acknowledged', async ({
  createRedis,
  namespace,
}) => {
  const host = await startPlainServer(namespace);
  const old = Object.assign(new RedisGroup(namespace, 'old'), {
    secret: () => ({ host, port: 6379, password: 'any' }),
  });
  const writer = await old.startWriter();
  const [username, password] = ['mover', 'moving'];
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
