import { expect, test } from 'vitest';
import { forbidsFailover, transportOf } from '../../src/builders/redis/transport.ts';

const upstream = { id: 'source', address: ['old.example.org', 6379] };

/** One running server, whose pod has loaded the group's file or has yet to. */
function next(group, wanted, isLoaded) {
  const pod = { reachable: true, ready: true, member: { role: 'master', configVersion: isLoaded ? 'now' : 'earlier' } };
  const cluster = { spec: { tls: { enabled: false } } };
  return transportOf({ cluster, group: { ...group, version: 'now' }, instances: [{ pod }], sentinels: [] }, wanted);
}

test('the master copies another server only once every pod has failover off, and until every pod has that step', () => {
  let group = { isExposed: false, isSwitching: false };
  const step = (wanted, isLoaded) => {
    group = next(group, wanted, isLoaded);
    return `${group.upstream ? 'copying' : 'serving'}, failover ${forbidsFailover(group) ? 'off' : 'on'}`;
  };
  expect([step(upstream, true), step(upstream, false), step(upstream, true)]).toEqual([
    'serving, failover off',
    'serving, failover off',
    'copying, failover off',
  ]);
  expect([step(undefined, true), step(undefined, false), step(undefined, true)]).toEqual([
    'serving, failover off',
    'serving, failover off',
    'serving, failover on',
  ]);
});
