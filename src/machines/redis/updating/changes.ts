import { memoize } from '../../../lib/memoize.ts';
import type { RedisInstance, RedisObservation } from '../../../observe/redis/observation.ts';
import type { Decision } from '../../cluster/types.ts';
import { isSteadilyUp } from '../../common/members.ts';
import { type Change, changesOf } from '../../common/updating/changes.ts';
import { type DueChange, firstDue, interrupts, othersDown, rebuiltInstance } from '../../common/updating/due-change.ts';
import { isGroupAdmitted } from '../admission.ts';
import { explainDown } from '../members/diagnosis.ts';
import { isWorking, servingMaster } from '../members/health.ts';
import { redisMembers } from '../members/members.ts';
import { awaitApplied } from '../resources/group.ts';

type RedisChange = Change<RedisInstance>;

function sentinelChanges(observation: RedisObservation): RedisChange[] {
  return observation.sentinels.flatMap((instance): RedisChange[] => {
    const needsOthersUp = isWorking(observation, instance);
    if (!instance.wanted)
      return [{ kind: 'remove', instance, why: 'the spec no longer asks for it', urgent: true, needsOthersUp }];
    const reason = redisMembers.whyNewPod(observation, instance);
    return reason ? [{ ...reason, kind: 'restart', instance, needsOthersUp: true }] : [];
  });
}

/** What the group has ahead of it, in order. Sentinels come last, so that none holds up a drain. */
export const groupChanges = memoize((observation: RedisObservation): RedisChange[] => {
  const master = servingMaster(observation);
  return [...changesOf(redisMembers, observation, master), ...(master ? sentinelChanges(observation) : [])];
});

export const nextGroupChange = (observation: RedisObservation): RedisChange | undefined =>
  firstDue(observation, groupChanges(observation));

/** One member at a time, and never while a failover could not be had. */
export function waitBefore(observation: RedisObservation, change: RedisChange): Decision | undefined {
  if (!change.needsOthersUp) return undefined;
  const sentinels = observation.sentinels.filter(
    (each) => each !== change.instance && each.wanted && !isSteadilyUp(redisMembers, observation, each),
  );
  return (
    explainDown(observation, [...othersDown(redisMembers, observation, change), ...sentinels]) ??
    awaitApplied(observation)
  );
}

export const isRebuildGoingOn = memoize((observation: RedisObservation): boolean => {
  const [rebuilt, change] = [rebuiltInstance(redisMembers, observation), nextGroupChange(observation)];
  if (!rebuilt || !servingMaster(observation) || !isGroupAdmitted(observation)) return false;
  return !(change && interrupts(redisMembers, observation, change, rebuilt));
});

/** In a switchover there is a moment with no master, which is no failover. */
function isHandingOver({ cluster, instances }: RedisObservation): boolean {
  return cluster.status.state === 'Updating' && instances.every(({ pod }) => pod?.member?.state === 'running');
}

export const dueGroupChange = memoize((observation: RedisObservation): DueChange<RedisInstance> => {
  if (!isGroupAdmitted(observation) || isRebuildGoingOn(observation)) return {};
  if (!servingMaster(observation)) return { waits: isHandingOver(observation) };
  const change = nextGroupChange(observation);
  return change ? { ...change, waits: !!waitBefore(observation, change) } : {};
});
