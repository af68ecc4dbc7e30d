import fc from 'fast-check';
import { expect, test } from 'vitest';
import { ownedParameters } from '../../src/api/postgres/parameters.ts';
import {
  clusterParameters,
  memoryDefaults,
  userSettings,
} from '../../src/builders/postgres/configuration/parameters.ts';
import { postgresqlConf } from '../../src/builders/postgres/configuration/postgresql-conf.ts';
import { GiB, MiB } from '../../src/lib/quantity.ts';
import { clusterOf, SEED } from '../support/world.ts';

const parametersOf = (parameters, diskBytes = GiB) => {
  const { spec } = clusterOf({ parameters });
  return clusterParameters(spec, userSettings(spec), diskBytes);
};

test('memory settings follow the limit, or else the request', () => {
  expect(memoryDefaults({ requests: { memory: '1Gi' }, limits: { memory: '8Gi' } })).toMatchObject({
    shared_buffers: '2048MB',
    effective_cache_size: '6144MB',
  });
  expect(memoryDefaults({ requests: { memory: '1Gi' } })).toMatchObject({ shared_buffers: '256MB', work_mem: '4MB' });
});

test('huge pages are off unless the pod asks for some', () => {
  expect(memoryDefaults({}).huge_pages).toBe('off');
  expect(memoryDefaults({ limits: { 'hugepages-2Mi': '1Gi' } }).huge_pages).toBe('try');
});

test('WAL may never take more than half of a disk', () => {
  const property = fc.property(fc.integer({ min: 256, max: 2 ** 24 }), (megabytes) => {
    const { max_wal_size, max_slot_wal_keep_size, min_wal_size } = parametersOf({}, megabytes * MiB);
    expect(Number.parseInt(max_wal_size, 10) + Number.parseInt(max_slot_wal_keep_size, 10)).toBeLessThan(megabytes / 2);
    expect(Number.parseInt(min_wal_size, 10)).toBeLessThanOrEqual(Number.parseInt(max_wal_size, 10));
  });
  fc.assert(property, SEED);
});

test('every default is either refused in a manifest or overridden by it', () => {
  const settable = Object.keys(parametersOf({})).filter((name) => !ownedParameters.has(name));
  const given = Object.fromEntries(settable.map((name) => [name.toUpperCase(), 777]));
  expect(parametersOf(given)).toMatchObject(Object.fromEntries(settable.map((name) => [name, '777'])));
});

test('a value stays one quoted string in postgresql.conf', () => {
  const property = fc.property(fc.string({ unit: fc.constantFrom("'", '\\', '#', ' ', 'n', 'é') }), (value) => {
    const [, quoted] = /^a = '((?:[^'\\]|''|\\.)*)'\n$/.exec(postgresqlConf({ a: value }));
    expect(quoted.replace(/''|\\(.)/g, (_, escaped) => escaped ?? "'")).toBe(value);
  });
  fc.assert(property, SEED);
});
