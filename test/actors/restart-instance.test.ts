import { expect, test } from 'vitest';
import { RestartInstance } from '../../src/actors/postgres/members/restart-instance.ts';
import { world } from '../support/world.ts';

async function removedWith(member, run) {
  const removed = [];
  const observation = world({ instances: { 'db-1': { primary: true }, 'db-2': { member } } });
  const kube = { remove: async (target) => removed.push(target) };
  await RestartInstance.run({ instance: 'db-2', target: 'its pod' }, { observation, run, kube });
  return removed;
}

test.each([
  ['a rewind', { state: 'stopped' }, '/proc/9/cmdline\n', []],
  ['a clone', { state: 'creating replica', role: 'uninitialized' }, '/proc/9/cmdline\n', ['its pod']],
  ['nothing', { state: 'stopped' }, '', ['its pod']],
])('a pod is asked before a restart, and it is busy with %s', async (_, member, said, removed) => {
  expect(await removedWith(member, async () => said)).toEqual(removed);
});

test('a pod that does not say whether it rewinds is not restarted', async () => {
  await expect(removedWith({ state: 'stopped' }, () => Promise.reject(new Error('no answer')))).rejects.toThrow(
    'no answer',
  );
});
