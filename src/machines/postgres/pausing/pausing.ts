import { stamped } from '../../../builders/postgres/configuration/patroni-dynamic.ts';
import { AWAIT_STORE, stop, stopReplicasFor } from '../members/stopping.ts';
import { announce, remove, type Rule } from '../rule.ts';

/** Failover is off in maintenance, and on in every other pause. Nothing else in Patroni's configuration changes. */
export const setFailover: Rule = ({ store, pause, instances }) => {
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
        notices: announce(off ? 'FailoverOff' : 'FailoverOn', reason),
      },
    };
  }
  const late = instances.find(({ process }) => process?.ready && process.member && process.member.paused !== off);
  return late && { reason: `${reason}: waiting for ${late.name}` };
};

export const stopReplicas: Rule = (observation) => stopReplicasFor(observation, 'to hibernate');

/** A restore or a drill starts again after the pause. */
export const stopPrimary: Rule = ({ instances, scratchPods }) => [
  ...scratchPods.flatMap(({ object }) => remove(object, 'the cluster hibernates')),
  ...stop(instances, 'to hibernate'),
];
