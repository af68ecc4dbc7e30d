import type { RedisBackup } from '../../api/redis/backup.ts';
import type { GroupFile, MemberReport } from '../../api/redis/contract.ts';
import type { Failover } from '../../api/redis/failover.ts';
import type { RedisOperation } from '../../api/redis/operation.ts';
import type { CommonInstance, CommonPod } from '../common/instance.ts';
import type { CommonObservation } from '../common/observation.ts';
import type { TaskPod } from './task-pod.ts';

export interface RedisPod extends CommonPod {
  /** Unset while its container does not run, since the annotation is then out of date. */
  member?: MemberReport;
  /** The operator has let it become the master, and it has yet to. */
  isLetIn: boolean;
  nodeHost?: string;
}

/** A server or a Sentinel. */
export interface RedisInstance extends CommonInstance {
  isSentinel: boolean;
  pod?: RedisPod;
  /** The address of its own Service. */
  host?: string;
  nodePort?: number;
}

/** One group at one moment. It holds Secrets, so it is never logged or served. */
export interface RedisObservation extends CommonObservation<RedisInstance> {
  cluster: Failover;
  sentinels: RedisInstance[];
  operations: RedisOperation[];
  backups: RedisBackup[];
  drills: RedisOperation[];
  scratchPods: TaskPod[];
  /** What its pods are being given. */
  group?: GroupFile;
}

export const allOf = ({ instances, sentinels }: RedisObservation): RedisInstance[] => [...instances, ...sentinels];

/** Those that run, and do not have the group's file as it is now. */
export function lateFor({ group }: RedisObservation, instances: RedisInstance[]): RedisInstance[] {
  const isListening = ({ pod }: RedisInstance): boolean =>
    !!pod?.reachable && (pod.ready || pod.member?.state === 'waiting');
  return instances.filter(
    (instance) => isListening(instance) && instance.pod?.member?.configVersion !== group?.version,
  );
}
