import { digest } from '../lib/digest.ts';

// Operators of different releases share a fleet while they are upgraded, so none of this may change.

export type Shards = ReadonlySet<number>;

export const NO_SHARDS: Shards = new Set();
export const ALL_SHARDS: Shards = new Set(Array(256).keys());

export const shardOf = (clusterKey: string): number => Number.parseInt(digest(clusterKey).slice(0, 2), 16);

/** By rendezvous hashing, so that one who comes or goes moves no shard between the others. */
export function shardsFor(identity: string, everyone: string[]): Shards {
  const wins = (shard: number): boolean => {
    const own = digest([identity, shard]);
    return everyone.every((other) => digest([other, shard]) <= own);
  };
  return new Set([...ALL_SHARDS].filter(wins));
}

export const common = (some: Shards, others: Shards): Shards => new Set([...some].filter((each) => others.has(each)));
