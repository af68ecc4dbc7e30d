import { expect } from 'vitest';
import { attempt } from '../../support/howdah.ts';
import { eventually } from '../../support/kube.ts';
import { ON_VOLUMES } from '../../support/redis.ts';
import { objectsUnder, readObject, repositoryIn, writeObject } from '../../support/s3.ts';
import { test } from '../../support/sandbox.ts';
import { putSecret } from '../../support/secrets.ts';

const LONE = { instances: 1, sentinels: { instances: 1 } };

test('a backup is encrypted and restores into a new group, and a bad one is named and changes no key', async ({
  createRedis,
  namespace,
}) => {
  const repository = await repositoryIn(namespace);
  const group = await createRedis({ ...LONE, backup: { repositories: [repository] } });
  const { dataID } = await group.ready();
  const client = await group.connect();
  expect(await group.operate({ type: 'Drill' })).toMatch(/^Failed.*has no backup/);
  await client.set('secret', 'in plain sight');
  const first = await group.backUp();
  expect(first).toMatchObject({ phase: 'Succeeded', backup: { instance: 'cache-redis-1' } });
  expect((await group.backUp({ repository: 'other' })).message).toMatch(/no repository other. It has main/);
  expect((await attempt(['-n', namespace, 'drill', 'cache'])).stdout).toMatch(/^Succeeded.*loads, with 1 keys/);

  const copy = await createRedis(
    { ...ON_VOLUMES, sentinels: { instances: 1 }, source: { restore: { backupRef: first.name } } },
    'copy',
  );
  const { replica } = await copy.pair();
  expect(await copy.cli(replica, 'GET', 'secret')).toBe('in plain sight');
  await (await copy.connect()).set('secret', 'newer');
  await copy.delete();
  await copy.apply({ ...ON_VOLUMES, sentinels: { instances: 1 }, source: { restore: { repository } } });
  expect((await copy.ready()).source.message).toMatch(/^The source is not used/);
  expect(await (await copy.connect()).get('secret')).toBe('newer');
  await copy.delete();

  const other = await createRedis({ ...LONE, backup: { repositories: [repository] } }, 'other');
  await other.ready();
  await (await other.connect()).set('large', 'x'.repeat(5_000_000));
  const theirs = await other.backUp();
  await other.delete();
  await group.change({ config: { maxmemory: '4mb' } });
  expect(await group.operate({ type: 'Drill', restore: { backupRef: theirs.name } })).toMatch(
    /^Failed.*raise the memory limit/,
  );

  await client.set('later', 1);
  const restore = (what) => group.operate({ type: 'Restore', dataID, restore: what });
  expect(await restore({ backup: 'abcdef12' })).toMatch(/^Failed.*has no backup abcdef12. No key was changed/);
  await putSecret(namespace, 'wrong', { passphrase: 'wrong' });
  expect(await restore({ repository: { ...repository, encryptionSecret: 'wrong' } })).toMatch(
    /^Failed.*does not have the passphrase/,
  );
  const packs = Object.keys(await objectsUnder(`${repository.s3.path}/data`));
  expect(packs.length).toBeGreaterThan(0);
  for (const name of packs) {
    const bytes = await readObject(name);
    expect(bytes.includes('in plain sight')).toBe(false);
    await writeObject(name, bytes.fill(0, 20, 40));
  }
  expect(await restore({})).toMatch(new RegExp(`^Failed.*${first.backup.id}.*may be damaged.*No key was changed`));
  expect(await group.operate({ type: 'Drill' })).toMatch(/^Failed.*may be damaged/);
  await group.shows({ Ready: 'True', dataID, lastDrill: { phase: 'Failed' } });
  expect(await client.mget('secret', 'later')).toEqual(['in plain sight', '1']);
});

test('schedules keep so many backups, stop in hibernation, and take theirs with the group only if asked', async ({
  createRedis,
  namespace,
}) => {
  const repository = await repositoryIn(namespace);
  const schedules = [
    { name: 'often', cron: '* * * * *', keep: 1, keepAfterDeletion: false },
    { name: 'check', cron: '* * * * *', type: 'drill', keep: 1 },
  ];
  const group = await createRedis({ ...LONE, ...ON_VOLUMES, backup: { repositories: [repository], schedules } });
  await group.ready();
  const stored = async () =>
    Object.keys(await objectsUnder(`${repository.s3.path}/snapshots`))
      .map((name) => name.split('/').at(-1).slice(0, 8))
      .sort();
  const scheduled = async () =>
    (await group.children('RedisBackup'))
      .filter(({ spec, metadata }) => spec && metadata.labels['howdah.dev/schedule'])
      .map(({ status }) => status?.backup.id);
  const byHand = (await group.backUp()).backup.id;
  const [first] = await eventually(async () => {
    expect(await scheduled()).toEqual([expect.any(String)]);
    return scheduled();
  });
  await eventually(async () => {
    const listed = await scheduled();
    expect(listed).toEqual([expect.not.stringMatching(first)]);
    expect(new Set(await stored())).toEqual(new Set([byHand, ...listed]));
  });
  await group.shows({ lastDrill: { phase: 'Succeeded' } });

  await group.annotate({ 'howdah.dev/pause': 'hibernate' });
  await group.shows({ state: 'Paused', step: expect.stringMatching(/^Hibernating/) });
  const held = await group.request({}, 'RedisBackup');
  await eventually(async () => expect((await group.get('RedisBackup', held)).status.message).toMatch(/pause/));
  await group.delete();
  expect(await stored()).toEqual([byHand]);
});
