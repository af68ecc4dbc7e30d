import { expect, test } from 'vitest';
import { clusterSpec } from '../../../src/api/postgres/cluster-spec.ts';
import { parameterRefusals } from '../../../src/api/postgres/parameters.ts';

const storage = { size: '1Gi' };

test('the smallest manifest has safe defaults', () => {
  expect(clusterSpec.parse({ storage })).toMatchObject({
    version: 17,
    instances: 2,
    replication: { mode: 'synchronous', standbys: 1 },
    deletionPolicy: { volumes: 'Retain' },
  });
});

test.each([
  [{ Port: 1 }, 'spec.parameters.Port: Howdah owns port'],
  [{ "work_mem = '1MB' #": 1 }, 'is not the name of a parameter'],
  [{ TimeZone: 'UTC', timezone: 'UTC' }, 'is given twice'],
  [{ max_connections: 10 }, 'spec.parameters.max_connections: must be a number, 25 or more'],
])('what the API server cannot check in %j is refused by name', (parameters, message) => {
  expect(
    parameterRefusals(parameters)
      .map(({ name, message }) => `spec.parameters.${name}: ${message}`)
      .join(),
  ).toContain(message);
});
