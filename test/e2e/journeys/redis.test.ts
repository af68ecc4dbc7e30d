import { readFileSync } from 'node:fs';
import { expect } from 'vitest';
import { attempt } from '../support/howdah.ts';
import { eventually, kubectl } from '../support/kube.ts';
import { RedisGroup } from '../support/redis.ts';
import { repositoryIn } from '../support/s3.ts';
import { test } from '../support/sandbox.ts';

test('the Redis example applies, serves redis-py through a failover, and is backed up and restored', async ({
  namespace,
}) => {
  await kubectl('apply', '--namespace', namespace, '--filename', 'examples/redis.yaml');
  const group = new RedisGroup(namespace, 'cache');
  const howdah = async (...words) => {
    const { stdout, stderr } = await attempt(['-n', namespace, ...words]);
    return stdout || stderr;
  };
  const { primary } = await group.ready();
  const client = await group.connect();
  const writing = group.exec(
    'cache-sentinel-1',
    ['python3', '-', JSON.stringify(await group.secret())],
    readFileSync('test/e2e/support/redis_writer.py', 'utf8'),
  );
  await eventually(async () => expect(await client.exists('sentinel', 'service')).toBe(2));
  await group.signal(primary, 'KILL').catch(() => undefined);
  expect(JSON.parse(await writing), 'masters that took writes').toEqual({ sentinel: 2, service: 2 });
  await group.failsOverFrom(primary);

  await group.change({ backup: { repositories: [await repositoryIn(namespace)] } });
  await client.set('kept', 'é\r\n"');
  const [, id, instance] = /^Succeeded: Stored (\w+), from (\S+)/.exec(await howdah('backup', 'cache'));
  expect(instance).not.toBe((await group.status()).primary);
  expect(await howdah('backups', 'cache')).toContain(id);
  await client.mset({ kept: 'changed', later: 1 });
  expect(await howdah('restore', 'cache', '--yes', '--lsn', '0/1')).toMatch(/--lsn is for PostgreSQL/);
  const [epochBefore] = await group.sentinelEpochs();
  expect(await howdah('restore', 'cache', '--yes')).toBe('Succeeded: Restored the latest backup\n');
  await group.ready();
  // A Sentinel that kept the former epoch would give the new one to the next master as well.
  await eventually(async () => expect(await group.sentinelEpochs()).toEqual(Array(3).fill(epochBefore + 1)));
  expect(await (await group.connect()).mget('kept', 'later')).toEqual(['é\r\n"', null]);
  expect(await howdah('switchover', 'cache')).toMatch(/^Succeeded/);
  expect(await (await group.connect()).mget('kept', 'later')).toEqual(['é\r\n"', null]);
});
