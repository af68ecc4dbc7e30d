import type { EngineNames } from '../common/cluster.ts';
import { labels } from '../common/names.ts';

export const REDIS: EngineNames = {
  kind: 'RedisFailover',
  runKinds: ['RedisOperation', 'RedisBackup'],
  label: labels.redis,
  container: 'redis',
  suffix: '.redis',
  certificateLogins: {},
};
export const REDIS_PORT = 6379;
export const SENTINEL_PORT = 26379;
export const READINESS_PORT = 8008;
export const EXPORTER_PORT = 9121;

type Named = { name: string; namespace: string };

export const redisNames = {
  server: ({ name }: Named, ordinal: number): string => `${name}-redis-${ordinal}`,
  sentinel: ({ name }: Named, ordinal: number): string => `${name}-sentinel-${ordinal}`,
  masterService: ({ name }: Named): string => `${name}-redis`,
  replicaService: ({ name }: Named): string => `${name}-redis-ro`,
  sentinelService: ({ name }: Named): string => `${name}-sentinel`,
  metricsService: ({ name }: Named): string => `${name}-redis-metrics`,
  taskPod: ({ name }: Named, purpose: string): string => `${name}${REDIS.suffix}.${purpose}`,
  userSecret: ({ name }: Named, user: string): string => `${name}-user-${user}`,
  /** The pods' ServiceAccount, Role and RoleBinding. */
  account: ({ name }: Named): string => name + REDIS.suffix,
  groupSecret: ({ name }: Named): string => `${name}${REDIS.suffix}.group`,
  /** What Sentinels know the group by. No other has it, even one of this name in another Kubernetes cluster. */
  master: ({ name, namespace, uid }: Named & { uid: string }): string => `${namespace}.${name}.${uid.slice(0, 8)}`,
} as const;
