import type { RemoveResource } from '../../../actors/common/remove-resource.ts';
import type { StopInstance } from '../../../actors/common/stop-instance.ts';
import type { ConfigurePatroni } from '../../../actors/postgres/patroni/configure-patroni.ts';
import type { SetGate } from '../../../actors/postgres/patroni/set-gate.ts';
import { stamped } from '../../../builders/postgres/configuration/patroni-dynamic.ts';
import { remove } from '../../common/child-objects.ts';
import { normalEvent } from '../../common/decisions.ts';
import { AWAIT_STORE, stop, stopReplicasFor } from '../members/stopping.ts';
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

export const stopReplicas: Rule<SetGate | StopInstance> = (observation) => stopReplicasFor(observation, 'to hibernate');

/** A restore or a drill starts again after the pause. */
export const stopPrimary: Rule<RemoveResource | StopInstance> = ({ instances, scratchPods }) => [
  ...scratchPods.flatMap(({ object }) => remove(object, 'the cluster hibernates')),
  ...stop(instances, 'to hibernate'),
];
