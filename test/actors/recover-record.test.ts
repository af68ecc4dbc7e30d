import { expect, test } from 'vitest';
import { RecoverRecord } from '../../src/actors/postgres/patroni/recover-record.ts';
import { lostRecordConfigMap } from '../../src/builders/postgres/store.ts';
import { live, world } from '../support/world.ts';

/** Gives the member that the new record names, or why none is written. */
async function recoverFrom(timelines, served) {
  const observation = world({ instances: { 'db-1': {}, 'db-2': {} }, status: { systemID: '7' } });
  observation.store.timeline = served;
  const run = async (name) => {
    const volume = { holds: 'data', version: 17, systemID: '7', lsn: '0/100', wasPrimary: false };
    return JSON.stringify({ ...PROBE, volume: { ...volume, timeline: timelines[name] } });
  };
  let written;
  const kube = {
    get: async () => live(lostRecordConfigMap(observation.cluster, 'sync', observation.now)),
    patch: async (_, { metadata }) => (written = metadata.annotations.leader),
  };
  const { reason } = await RecoverRecord.run({ key: 'sync', candidates: ['db-1', 'db-2'] }, { observation, run, kube });
  return written ?? reason;
}

const PROBE = { diskBytes: 2, usedBytes: 1, walBytes: 0, busy: false };

test('a later timeline wins the comparison of volumes only if the cluster served it', async () => {
  expect(await recoverFrom({ 'db-1': 2, 'db-2': 3 }, 3)).toBe('db-2-0');
  expect(await recoverFrom({ 'db-1': 2, 'db-2': 3 }, 2)).toMatch(/db-2 is on timeline 3, and nothing shows/);
  expect(await recoverFrom({ 'db-1': 2, 'db-2': 3 }, undefined)).toMatch(/nothing shows/);
  expect(await recoverFrom({ 'db-1': 3, 'db-2': 3 }, undefined)).toBe('db-1-0');
});
