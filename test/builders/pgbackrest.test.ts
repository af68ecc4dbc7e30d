import { expect, test } from 'vitest';
import { describeRepository } from '../../src/builders/postgres/backups/pgbackrest.ts';
import { clusterOf } from '../support/world.ts';

function optionsOf(s3, more = {}, keys = {}) {
  const repository = {
    name: 'main',
    s3: { endpoint: 'https://s3.eu-west-1.amazonaws.com', bucket: 'b', ...s3 },
    ...more,
  };
  const cluster = clusterOf({ backup: { repositories: [repository] } });
  return describeRepository(cluster, cluster.spec.backup.repositories[0], keys).options;
}

test.each([
  ['webIdentity', 'web-id'],
  ['instanceProfile', 'auto'],
])('%s has pgBackRest fetch its own keys', (auth, type) => {
  const options = optionsOf({ auth });
  expect(options['repo1-s3-key-type']).toBe(type);
  expect(Object.keys(options).filter((name) => /key$|secret|token|cipher/.test(name))).toEqual([]);
});

test('a key, a token and a passphrase are passed as they are', () => {
  const keys = { accessKey: 'id', secretKey: 'a=b #c', sessionToken: 't', passphrase: '[global]\nx' };
  expect(optionsOf({ credentialsSecret: 's3' }, {}, keys)).toMatchObject({
    'repo1-s3-key-type': 'shared',
    'repo1-s3-key': 'id',
    'repo1-s3-key-secret': 'a=b #c',
    'repo1-s3-token': 't',
    'repo1-cipher-type': 'aes-256-cbc',
    'repo1-cipher-pass': '[global]\nx',
  });
});

test("the path defaults to the cluster's own, and the style of URI to what the server takes", () => {
  const auth = 'webIdentity';
  expect(optionsOf({ auth })).toMatchObject({ 'repo1-path': '/shop/db', 'repo1-s3-uri-style': 'host' });
  expect(optionsOf({ auth, bucket: 'a.b', path: '/x/y/' })).toMatchObject({
    'repo1-path': '/x/y',
    'repo1-s3-bucket': 'a',
    'repo1-s3-endpoint': expect.stringMatching(/^b\.s3\..*amazonaws\.com$/),
    'repo1-storage-host': expect.stringMatching(/^s3\..*amazonaws\.com$/),
  });
  expect(optionsOf({ auth, endpoint: 'https://minio:9000/' })).toMatchObject({
    'repo1-s3-endpoint': 'minio',
    'repo1-storage-port': '9000',
    'repo1-s3-uri-style': 'path',
  });
});

test('retention is by count, by days, or none', () => {
  const retention = (given) =>
    Object.entries(optionsOf({ auth: 'webIdentity' }, { retention: given })).filter(([name]) =>
      name.includes('retention'),
    );
  expect(retention({ full: 7 })).toEqual([['repo1-retention-full', 7]]);
  expect(retention({ days: 30 })).toEqual([
    ['repo1-retention-full', 30],
    ['repo1-retention-full-type', 'time'],
  ]);
  expect(retention(undefined)).toEqual([]);
});
