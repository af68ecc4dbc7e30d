import { expect, test } from 'vitest';
import { shardOf, shardsFor } from '../../src/kube/shards.ts';

// Two releases share a fleet during an upgrade, so these values must never change.
test('each cluster stays in its shard', () => {
  expect(['default/shop', 'team-a/db', 'default/cache.redis'].map(shardOf)).toEqual([73, 37, 7]);
});

test('each replica wants the same shards', () => {
  expect([...shardsFor('b', ['a', 'b', 'c'])].slice(0, 8)).toEqual([6, 7, 8, 9, 12, 13, 14, 15]);
});
