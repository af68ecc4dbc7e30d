import { once } from 'node:events';
import { connect } from 'node:tls';
import { expect } from 'vitest';
import { authority } from '../../../support/pki.ts';
import { fingerprintOf } from '../../support/certificates.ts';
import { eventually, patch, throughout } from '../../support/kube.ts';
import { test } from '../../support/sandbox.ts';
import { putSecret } from '../../support/secrets.ts';

test('case 12: TLS is turned on, renewed and turned off, and replication, Sentinel and the exporter go on', async ({
  createRedis,
  namespace,
}) => {
  const group = await createRedis({ monitoring: {} });
  const { primary } = await group.ready();
  const pods = await group.incarnations();
  const plain = await group.startWriter();
  await group.change({ tls: { enabled: true } });
  await plain.stop();
  expect([(await group.secret()).uri, await plain.lostKeys()]).toEqual([expect.stringMatching(/^rediss:/), []]);
  await expect((await group.connect({ tls: undefined })).ping()).rejects.toThrow(/timed out/);
  const first = await group.startWriter({ throughSentinel: true });
  await first.stop();

  const theirs = await authority('theirs');
  const hosts = [`*.${namespace}.svc`];
  const [given, renewed] = [await theirs.secretFor(hosts), await theirs.secretFor(hosts)];
  const allServe = (secret) =>
    eventually(async () => {
      await patch('Secret', namespace, 'cache.redis.tls', {
        metadata: { annotations: { 'howdah.dev/settles-at': null } },
      });
      for (const { status, spec } of await group.children('Pod')) {
        const socket = connect({
          host: status.podIP,
          port: spec.containers[0].ports[0].containerPort,
          ca: secret['ca.crt'],
          servername: `any.${namespace}.svc`,
        });
        await once(socket, 'secureConnect');
        expect(socket.end().getPeerCertificate().fingerprint256).toBe(fingerprintOf(secret['tls.crt']));
      }
    });
  await putSecret(namespace, 'mine', given);
  await group.edit({ tls: { secretName: 'mine' } });
  await allServe(given);
  await group.ready();
  const writer = await group.startWriter();
  await putSecret(namespace, 'mine', renewed);
  await allServe(renewed);
  await group.shows({ Ready: 'True', primary });
  expect(writer.errors).toBe(0);
  expect(await group.operate({ type: 'Switchover' })).toMatch(/^Succeeded/);
  const { podIP } = (await group.pod(primary)).status;
  expect(await (await fetch(`http://${podIP}:9121/metrics`)).text()).toMatch(/^redis_up 1$/m);

  await group.change({ tls: null });
  await writer.stop();
  expect([await first.lostKeys(), await writer.lostKeys(), await group.incarnations()]).toEqual([[], [], pods]);
});

test('with expose, Sentinels send a client to node ports, which go when their members do', async ({ createRedis }) => {
  const group = await createRedis({ instances: 3 });
  await group.ready();
  const inside = await group.startWriter();
  await group.change({ expose: { type: 'NodePort', serverPorts: [31379] } });
  const { exposed, primary } = await group.status();
  expect([exposed.length, exposed[0].port]).toEqual([6, 31379]);
  const sentinels = exposed.filter(({ name }) => name.includes('sentinel'));
  const outside = await group.startWriter({ throughSentinel: true, sentinels });
  const reaches = async (name) => {
    const client = await group.connect({ throughSentinel: true, sentinels });
    await client.ping();
    expect(client.stream.remotePort).toBe(exposed.find((each) => each.name === name).port);
  };
  await reaches(primary);
  // Any of the three may have started first, and this one stays when they become two.
  const next = primary === 'cache-redis-2' ? 'cache-redis-1' : 'cache-redis-2';
  expect(await group.operate({ type: 'Switchover', instance: next })).toMatch(/^Succeeded/);
  await eventually(() => reaches(next));
  expect([await inside.lostKeys(), await outside.lostKeys()]).toEqual([[], []]);
  await group.change({ instances: 2 });
  await eventually(async () => expect(await group.get('Service', 'cache-redis-3')).toBeUndefined());

  await group.change({ expose: null });
  await eventually(async () =>
    expect((await group.children('Service')).filter(({ spec }) => spec.type !== 'ClusterIP')).toEqual([]),
  );
  await group.signal(next, 'KILL').catch(() => undefined);
  await group.failsOverFrom(next);
  await group.startWriter({ throughSentinel: true });
});

test("case 6: another group's server at a member's address mixes neither keys nor Sentinels", async ({
  createRedis,
  operator,
  namespace,
}) => {
  const [group, other] = [
    await createRedis(),
    await createRedis({ instances: 1, sentinels: { instances: 1 } }, 'other'),
  ];
  const [{ primary, replica }] = [await group.pair(), await other.ready()];
  const client = await group.connect();
  await client.set('ours', 1);
  expect(await client.wait(1, 2000)).toBe(1);
  await (await other.connect()).set('theirs', 1);
  await operator.scale(0);
  await patch('Service', namespace, primary, {
    spec: { selector: (await other.get('Service', 'other-redis-1')).spec.selector },
  });
  await eventually(async () => expect(await group.endpoints(primary.replace('cache-', ''))).toEqual(['other-redis-1']));
  await group.signal(primary, 'KILL').catch(() => undefined);
  await eventually(async () => expect(await group.endpoints('redis')).toEqual([replica]));
  const { masterName } = await other.secret();
  await throughout(15, async () => {
    expect([await group.cli(replica, 'KEYS', '*'), await other.cli('other-redis-1', 'KEYS', '*')]).toEqual([
      'ours',
      'theirs',
    ]);
    expect(await other.cli('other-redis-1', 'INFO', 'replication')).toMatch(/role:master\s+connected_slaves:0/);
  });
  expect(await other.cli('other-sentinel-1', 'SENTINEL', 'SENTINELS', masterName)).toBe('');
  await operator.scale(1);
  await group.shows({ Ready: 'True', primary: replica });
});
