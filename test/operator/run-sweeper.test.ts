import { expect, test } from 'vitest';
import { settingsSchema } from '../../src/api/operator/settings.ts';
import { ApiError } from '../../src/kube/connection.ts';
import { sweepRuns } from '../../src/operator/run-sweeper.ts';

const LONG_AGO = '2020-01-01T00:00:00Z';

/** What a sweep does to an operation whose cluster is not in the cache. */
async function sweep(status, { exists, isCurrent = true }) {
  const labels = { 'howdah.dev/schedule': 'nightly' };
  const metadata = {
    name: 'op',
    namespace: 'shop',
    uid: 'op',
    creationTimestamp: LONG_AGO,
    labels,
    annotations: { 'howdah.dev/result': '{}' },
  };
  const operation = { kind: 'PostgresOperation', metadata, spec: { cluster: 'db', type: 'Drill' }, status };
  const writes = [];
  const json = async ({ method = 'GET', path }) => {
    if (method === 'GET' && !exists) throw new ApiError(404, 'not found');
    if (method !== 'GET' && !path.endsWith('/events')) writes.push(method);
    return operation;
  };
  await sweepRuns({
    cache: {
      clusterKeys: () => ['shop/db'],
      cluster: () => undefined,
      objectsOf: () => [operation],
      isCurrent: () => isCurrent,
    },
    connection: { json },
    hooksFor: () => ({ assertLeading: () => undefined, written: () => undefined }),
    settings: settingsSchema.parse({}),
    log: { warn: ({ error }) => writes.push(error) },
  });
  return writes;
}

test.each([
  ['that has yet to run', {}, ['PATCH']],
  ['that a schedule keeps', { phase: 'Succeeded', finishedAt: LONG_AGO }, ['DELETE']],
])(
  'case 48: an operation %s is swept only once the API server says that its cluster is gone',
  async (_, status, writes) => {
    expect(await sweep(status, { exists: true })).toEqual([]);
    expect(await sweep(status, { exists: false, isCurrent: false })).toEqual([]);
    expect(await sweep(status, { exists: false })).toEqual(writes);
  },
);
