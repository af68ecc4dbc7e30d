import { expect, test } from 'vitest';
import { probes } from '../../../src/machines/postgres/checking/probes.ts';
import { world } from '../../support/world.ts';

const GROWING = { storage: { size: '1Gi', growTo: '2Gi' } };
const WITH_SLOT = { replication: { slots: [{ name: 'cdc', database: 'app' }] } };

test.each([
  ['all is well', {}, {}, false],
  ['its disk has room', GROWING, { percentUsed: 65 }, false],
  ['its disk is about to grow', GROWING, { percentUsed: 70 }, true],
  ['its disk cannot grow', {}, { percentUsed: 70 }, false],
  ['it has other settings loaded', {}, { settingsVersion: 'older' }, true],
  ["a replica's slot is lost", {}, { lostSlots: ['db_2_0'] }, true],
  ['a declared slot holds WAL', WITH_SLOT, {}, false],
  ['a declared slot is lost', WITH_SLOT, { lostSlots: ['cdc'] }, true],
])('a primary that reports that %s is probed, or not', (_, given, reported, isProbed) => {
  const spec = { instances: 2, ...given };
  const { settingsVersion } = world({ spec, instances: { 'db-1': { primary: true }, 'db-2': {} } }).store;
  const well = { startedAt: 1, settingsVersion, lostSlots: [], percentUsed: 5, walBytes: 0 };
  const member = (more) => ({ writeCheck: { slots: ['cdc'] }, serverReport: { ...well, ...more } });
  const instances = { 'db-1': { primary: true, member: member(reported) }, 'db-2': { member: member() } };
  expect(probes(world({ spec, instances })).map(({ command }) => command?.instance)).toEqual(isProbed ? ['db-1'] : []);
});
