import type { EngineNames } from '../common/cluster.ts';
import { labels } from '../common/names.ts';

export const REDIS: EngineNames = {
  kind: 'RedisFailover',
  runKinds: ['RedisOperation'],
  label: labels.redis,
  container: 'redis',
  suffix: '.redis',
};
export const REDIS_PORT = 6379;
export const SENTINEL_PORT = 26379;
export const READINESS_PORT = 8008;

type Named = { name: string; namespace: string };

export const redisNames = {
  server: ({ name }: Named, ordinal: number): string => `${name}-redis-${ordinal}`,
  sentinel: ({ name }: Named, ordinal: number): string => `${name}-sentinel-${ordinal}`,
  masterService: ({ name }: Named): string => `${name}-redis`,
  replicaService: ({ name }: Named): string => `${name}-redis-ro`,
  sentinelService: ({ name }: Named): string => `${name}-sentinel`,
  userSecret: ({ name }: Named, user: string): string => `${name}-user-${user}`,
  /** The pods' ServiceAccount, Role and RoleBinding. */
  account: ({ name }: Named): string => name + REDIS.suffix,
  groupSecret: ({ name }: Named): string => `${name}${REDIS.suffix}.group`,
  /** What Sentinels know the group by. No other group has it, so two can never merge. */
  master: ({ name, namespace }: Named): string => `${namespace}.${name}`,
} as const;
