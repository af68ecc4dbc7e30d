import type { InstanceStatus } from '../../../api/common/cluster-status.ts';
import { labels } from '../../../api/common/names.ts';
import { isStandby } from '../../../api/postgres/cluster.ts';
import { millisecondsOf, SECOND } from '../../../lib/time.ts';
import type { Instance, Observation } from '../../../observe/postgres/observation.ts';
import { instanceNamed } from '../../common/members.ts';

/** A member is briefly not ready whenever it changes its role or its primary. */
const BROKEN_AFTER_MS = 30 * SECOND;

export const isDelayed = ({ group }: Instance): boolean => millisecondsOf(group.applyDelay ?? '') > 0;

/** Holds a lock that has not expired, whatever state it is in. */
export function lockHolder(observation: Observation): Instance | undefined {
  const { store, now } = observation;
  return store.leaseExpires > now ? instanceNamed(observation, store.leader) : undefined;
}

/** The instance that holds the lock and runs as the primary. Clients reach it only if its pod is ready too. */
export function leaderOf(observation: Observation): Instance | undefined {
  const holder = lockHolder(observation);
  const { member, terminating } = holder?.pod ?? {};
  const leads = member?.role === 'primary' || member?.role === 'standby_leader';
  return !terminating && member?.state === 'running' && leads ? holder : undefined;
}

/** A standby cluster's leader takes no writes, and nor does it until its promotion is done. */
export function writerOf(observation: Observation): Instance | undefined {
  const leader = leaderOf(observation);
  return leader?.pod?.member?.role === 'primary' ? leader : undefined;
}

/** A failover may have lost the last change, and a restore any, so what was set by SQL is checked when this changes. */
export function dataVersion(observation: Observation): unknown {
  return [observation.store.systemID, writerOf(observation)?.pod?.member?.timeline];
}

export function primaryOf(observation: Observation): Instance | undefined {
  const leader = leaderOf(observation);
  return leader?.pod?.ready && leader.pod.labelledPrimary ? leader : undefined;
}

export function runsAsReplica({ pod }: Instance): boolean {
  return !!pod?.ready && !pod.terminating && pod.member?.state === 'running' && pod.member.role === 'replica';
}

/** It streams from the primary, on the primary's timeline. */
export function isFollowing(observation: Observation, instance: Instance): boolean {
  const timeline = leaderOf(observation)?.pod?.member?.timeline;
  const member = instance.pod?.member;
  // A standby leader tells the timeline of its last checkpoint, which may be an older one.
  const isOnTimeline = timeline !== undefined && (member?.timeline === timeline || isStandby(observation.cluster));
  return runsAsReplica(instance) && !!member?.streaming && isOnTimeline;
}

/** After a restart, a delayed replica does not stream until it has replayed what it has. */
export function isUp(observation: Observation, instance: Instance): boolean {
  const replaysLate = instance.pod?.object.metadata.labels?.[labels.delayed] === 'true' && runsAsReplica(instance);
  return instance === primaryOf(observation) || isFollowing(observation, instance) || replaysLate;
}

/** Down, and not for a moment only. Restarting it takes nothing away. */
export function isBroken({ now }: Observation, { pod }: Instance): boolean {
  if (!pod || pod.ready || pod.terminating) return false;
  return !!pod.problem || !!pod.report || now - pod.readinessSince > BROKEN_AFTER_MS;
}

/** A rewind or a crash recovery is under way, which a restart could ruin. A clone only starts again. */
export function isRecovering({ now }: Observation, { pod }: Instance): boolean {
  return !!pod?.probe?.busy && now - pod.probe.at < BROKEN_AFTER_MS && pod.member?.role !== 'uninitialized';
}

/** An instance as status and the visualizer tell it. */
export function instanceStateOf(
  observation: Observation,
  instance: Instance,
): Pick<InstanceStatus, 'role' | 'ready' | 'lagBytes'> {
  const [leader, member] = [leaderOf(observation), instance.pod?.member];
  const isReplica = member?.state === 'running' && member.role === 'replica';
  const role = instance === leader ? 'primary' : isReplica ? 'replica' : 'unknown';
  const [ahead, behind] = [leader?.pod?.member?.lsn, member?.lsn];
  const lagBytes = ahead && behind && role !== 'unknown' ? Math.max(ahead - behind, 0) : undefined;
  return { role, ready: isUp(observation, instance), lagBytes };
}
