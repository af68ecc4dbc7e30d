import type { StopInstance } from '../../../actors/common/stop-instance.ts';
import type { SetQuorum } from '../../../actors/redis/set-quorum.ts';
import { quorumOf } from '../../../builders/redis/group-file.ts';
import { forbidsFailover, UNREACHABLE_QUORUM } from '../../../builders/redis/transport.ts';
import { allOf } from '../../../observe/redis/observation.ts';
import { normalEvent, stalled } from '../../common/decisions.ts';
import { stop, stoppable } from '../../common/workloads/stopping.ts';
import type { RedisRule } from '../types.ts';

/** Failover is off in maintenance, and on in every other pause, unless a change that needs it off was cut short. */
export const setQuorum: RedisRule<SetQuorum> = ({ cluster, group, pause }) => {
  const isOff = pause?.mode === 'maintenance' || (!!group && forbidsFailover(group));
  if (!group || (group.sentinel.quorum === UNREACHABLE_QUORUM) === isOff) return undefined;
  const reason = `Turning failover ${isOff ? 'off' : 'on'}`;
  const quorum = isOff ? UNREACHABLE_QUORUM : Math.min(quorumOf(cluster), group.sentinels.length);
  return {
    reason,
    command: {
      type: 'SetQuorum',
      subject: 'quorum',
      quorum,
      events: normalEvent(isOff ? 'FailoverOff' : 'FailoverOn', reason),
    },
  };
};

export const refuseToLoseKeys: RedisRule = ({ instances }) =>
  instances.some(({ pod }) => pod && !pod.volume)
    ? stalled(
        'CannotHibernate',
        'The group goes on serving, since without storage hibernation would lose every key. End the pause, and add storage first',
      )
    : undefined;

/** Sentinels stop first, so that none fails over. The master then waits for its replicas, and every volume has every key. */
export const stopInOrder: RedisRule<StopInstance> = (observation) => {
  const { instances, sentinels, now } = observation;
  const masters = instances.filter(({ pod }) => pod?.member?.role === 'master');
  const turns = [sentinels, masters, instances].map((each) =>
    stop(stoppable({ instances: each, now }), 'to hibernate'),
  );
  return (
    turns.find((turn) => turn.length > 0) ?? stop(allOf(observation), 'to hibernate').filter(({ command }) => command)
  );
};
