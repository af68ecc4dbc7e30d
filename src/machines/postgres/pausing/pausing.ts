import type { RemoveResource } from '../../../actors/common/remove-resource.ts';
import type { StopInstance } from '../../../actors/common/stop-instance.ts';
import type { ConfigurePatroni } from '../../../actors/postgres/patroni/configure-patroni.ts';
import type { NoteLastPrimary } from '../../../actors/postgres/patroni/note-last-primary.ts';
import type { SetGate } from '../../../actors/postgres/patroni/set-gate.ts';
import { stamped } from '../../../builders/postgres/configuration/patroni-dynamic.ts';
import { OUT_OF_REACH } from '../../../observe/postgres/observation.ts';
import { remove } from '../../common/child-objects.ts';
import { normalEvent } from '../../common/decisions.ts';
import { isPromotable } from '../../common/members.ts';
import { stop } from '../../common/workloads/stopping.ts';
import { isFollowing, writerOf } from '../members/health.ts';
import { AWAIT_STORE, stopReplicasFor } from '../members/stopping.ts';
import type { Rule } from '../types.ts';

/** Failover is off in maintenance, and on in every other pause. Nothing else in Patroni's configuration changes. */
export const setFailover: Rule<ConfigurePatroni> = ({ store, pause, instances }) => {
  const off = pause?.mode === 'maintenance';
  if (store.unreadable) return AWAIT_STORE;
  if (!store.config) return undefined;
  const reason = `Turning failover ${off ? 'off' : 'on'}`;
  if (!!store.config.pause !== off) {
    const config = stamped({ ...store.config, pause: off || undefined });
    return {
      reason,
      command: {
        type: 'ConfigurePatroni',
        subject: 'pause',
        config,
        events: normalEvent(off ? 'FailoverOff' : 'FailoverOn', reason),
      },
    };
  }
  const late = instances.find(({ pod }) => pod?.ready && pod.member && pod.member.paused !== off);
  return late && { reason: `${reason}: waiting for ${late.name}` };
};

/** Replicas stop first. So that the primary then takes no commit that only it would have, replication turns strict. */
export const requireStandby: Rule<ConfigurePatroni | NoteLastPrimary> = (observation) => {
  const { store, instances } = observation;
  const primary = writerOf(observation);
  const hasStandby = instances.some((instance) => isPromotable(instance) && isFollowing(observation, instance));
  // No instance is stopped while a host is away, and the cluster must go on as it is for that long.
  const isHeldUp = instances.some(({ pod }) => pod?.problem?.cause === OUT_OF_REACH);
  if (!primary || !store.gate.open || !hasStandby || isHeldUp) return undefined;
  const reason = 'Making every commit wait for a standby, before the instances stop';
  if (!store.config?.synchronous_mode_strict) {
    const config = stamped({ ...store.config, synchronous_mode: true, synchronous_mode_strict: true });
    return { reason, command: { type: 'ConfigurePatroni', subject: 'strict', config } };
  }
  if (store.syncLeader !== primary.name || store.syncStandbys.length === 0) return { reason };
  return {
    reason: `Noting that ${primary.name} is to start first`,
    command: { type: 'NoteLastPrimary', subject: 'gate', primary: primary.name },
  };
};

export const stopReplicas: Rule<SetGate | StopInstance> = (observation) => stopReplicasFor(observation, 'to hibernate');

/** A restore or a drill starts again after the pause. */
export const stopPrimary: Rule<RemoveResource | StopInstance> = ({ instances, scratchPods }) => [
  ...scratchPods.flatMap(({ object }) => remove(object, 'the cluster hibernates')),
  ...stop(instances, 'to hibernate'),
];
