import { expect, test } from 'vitest';
import { awaitInstances } from '../../../src/machines/postgres/members/diagnosis.ts';
import { world } from '../../support/world.ts';

test.each([
  [{}, /^There is no primary. Waiting for Patroni/],
  [{ refusal: { cause: 'DiskFull' } }, /^The disk of db-1 is full: raise storage.size/],
  [{ refusal: { cause: 'DiskFull', onWALVolume: true } }, /^The WAL volume of db-1 is full/],
])('a former primary that runs as a standby and says %j', (writeCheck, reason) => {
  const member = { role: 'replica', writeCheck };
  const observation = world({ instances: { 'db-1': { primary: true, member }, 'db-2': {} } });
  expect(awaitInstances(observation).reason).toMatch(reason);
});
