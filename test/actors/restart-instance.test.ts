import { expect, test } from 'vitest';
import { RestartInstance } from '../../src/actors/postgres/members/restart-instance.ts';
import { world } from '../support/world.ts';

const disk = { diskBytes: 2, usedBytes: 1, walBytes: 0 };

test.each([
  ['a rewind', { state: 'stopped' }, { busy: true }, false],
  ['a clone', { state: 'creating replica', role: 'uninitialized' }, { busy: true }, true],
  ['nothing', { state: 'stopped' }, { busy: false }, true],
  ['what cannot be found out', { state: 'stopped' }, undefined, true],
])(
  'an operator with no probe of a pod asks it before a restart, and it is busy with %s',
  async (_, member, said, goes) => {
    const removed = [];
    const observation = world({ instances: { 'db-1': { primary: true }, 'db-2': { member } } });
    const run = async () => (said ? JSON.stringify({ ...disk, ...said }) : Promise.reject(new Error('no answer')));
    const kube = { remove: async (target) => removed.push(target) };
    await RestartInstance.run({ instance: 'db-2', target: 'its pod' }, { observation, run, kube });
    expect(removed).toEqual(goes ? ['its pod'] : []);
  },
);
