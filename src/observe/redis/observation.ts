import type { GroupFile, MemberReport } from '../../api/redis/contract.ts';
import type { Failover } from '../../api/redis/failover.ts';
import type { CommonInstance, CommonPod } from '../common/instance.ts';
import type { CommonObservation } from '../common/observation.ts';

export interface RedisPod extends CommonPod {
  /** Unset while its container does not run, since the annotation is then out of date. */
  member?: MemberReport;
  /** The operator has let it become the master, and it has yet to. */
  isLetIn: boolean;
}

/** A server or a Sentinel. */
export interface RedisInstance extends CommonInstance {
  isSentinel: boolean;
  pod?: RedisPod;
  /** The address of its own Service. */
  host?: string;
}

/** One group at one moment. It holds Secrets, so it is never logged or served. */
export interface RedisObservation extends CommonObservation<RedisInstance> {
  cluster: Failover;
  sentinels: RedisInstance[];
  /** What its pods are being given. */
  group?: GroupFile;
}

export const allOf = ({ instances, sentinels }: RedisObservation): RedisInstance[] => [...instances, ...sentinels];
