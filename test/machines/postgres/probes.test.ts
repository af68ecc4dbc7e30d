import { expect, test } from 'vitest';
import { probes } from '../../../src/machines/postgres/checking/probes.ts';
import { NOW, world } from '../../support/world.ts';

const GROWING = { storage: { size: '1Gi', growTo: '2Gi' } };
const WITH_SLOT = { replication: { slots: [{ name: 'cdc', database: 'app' }] } };

test.each([
  ['all is well', {}, {}, false],
  ['its disk has room', GROWING, { percentUsed: 70 }, false],
  ['its disk is due to grow', GROWING, { percentUsed: 75 }, true],
  ['its disk cannot grow', {}, { percentUsed: 75 }, false],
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

test.each([
  ['its own', 2 ** 30, 5],
  ['shared', 2 ** 40, 60],
])('a filling disk that is %s is probed again', (_, diskBytes, seconds) => {
  const { settingsVersion } = world({ spec: GROWING, instances: { 'db-1': { primary: true } } }).store;
  const serverReport = { startedAt: 1, settingsVersion, lostSlots: [], percentUsed: 80, walBytes: 0 };
  const probe = { diskBytes, usedBytes: 0.8 * diskBytes, server: { slots: [] } };
  const instances = { 'db-1': { primary: true, member: { serverReport }, probe } };
  expect(probes(world({ spec: { instances: 1, ...GROWING }, instances }))).toMatchObject([
    { until: NOW + seconds * 1000 },
  ]);
});
