import type { InstanceStatus } from '../../../api/common/cluster-status.ts';
import { memoize } from '../../../lib/memoize.ts';
import { SECOND } from '../../../lib/time.ts';
import { allOf, type RedisInstance, type RedisObservation } from '../../../observe/redis/observation.ts';

const BROKEN_AFTER_MS = 30 * SECOND;

/** The master that the Sentinels have chosen last. One that is cut off cannot say that it was replaced. */
export const masterOf = memoize((observation: RedisObservation): RedisInstance | undefined => {
  const epoch = Math.max(...allOf(observation).map(({ pod }) => pod?.member?.epoch ?? 0));
  return observation.instances.find(
    ({ pod }) => pod?.member?.isConfirmed && pod.member.epoch === epoch && !pod.terminating,
  );
});

export function servingMaster(observation: RedisObservation): RedisInstance | undefined {
  const master = masterOf(observation);
  return master?.pod?.ready && master.pod.labelledPrimary ? master : undefined;
}

/** Both ends say so, since either may have been cut off. */
export function isInSync(observation: RedisObservation, { name, pod }: RedisInstance): boolean {
  const master = masterOf(observation);
  return (
    !!pod?.ready &&
    !pod.terminating &&
    pod.member?.follows === master?.name &&
    !!master?.pod?.member?.replicas.includes(name)
  );
}

export function isWorking(observation: RedisObservation, instance: RedisInstance): boolean {
  const { isSentinel, pod } = instance;
  if (isSentinel) return !!pod?.ready && !pod.terminating && pod.member?.state === 'running';
  return instance === servingMaster(observation) || isInSync(observation, instance);
}

/** A server that loads or syncs is not ready for as long as that takes. */
export function isOutOfOrder({ now }: RedisObservation, { pod }: RedisInstance): boolean {
  if (!pod || pod.ready || pod.terminating || ['loading', 'syncing'].includes(pod.member?.state ?? '')) return false;
  return !!pod.problem || now - pod.readinessSince > BROKEN_AFTER_MS;
}

export function serverStateOf(
  observation: RedisObservation,
  instance: RedisInstance,
): Pick<InstanceStatus, 'role' | 'ready' | 'lagBytes'> {
  const [master, member] = [masterOf(observation), instance.pod?.member];
  const role =
    instance === master ? 'primary' : member?.role === 'replica' && member.state === 'running' ? 'replica' : 'unknown';
  const ready = isWorking(observation, instance);
  return { role, ready, lagBytes: ready ? (master?.pod?.member?.lags[instance.name] ?? 0) : undefined };
}
