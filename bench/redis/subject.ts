import type { RedisOptions } from 'ioredis';

/** Three servers on volumes and three Sentinels, alone in their namespace. */
export interface RedisSubject {
  namespace: string;
  start(): Promise<unknown>;
  /** Gives the master's pod, once both replicas are in sync and nothing is under way. */
  settled(): Promise<string>;
  /** Through Sentinel. */
  login(): Promise<RedisOptions>;
  /** A pod that runs no server, for `valkey-benchmark`. */
  sentinelPod: string;
  switchOver(): Promise<unknown>;
  restartAll(): Promise<unknown>;
}
