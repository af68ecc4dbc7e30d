import type { Probe } from '../../../actors/postgres/members/probe.ts';
import { SECOND } from '../../../lib/time.ts';
import { type Instance, type Observation, runsFirstImage } from '../../../observe/postgres/observation.ts';
import type { Decision } from '../../cluster/types.ts';
import { fullness, mayGrow } from '../../common/volumes/size.ts';
import { isConfirmed, notLoaded, runningMembers, TWO_LOOPS_MS } from '../configuration/loaded-settings.ts';
import { isConfigured } from '../configuration/patroni-config.ts';
import { isFollowing, leaderOf } from '../members/health.ts';
import type { Rule } from '../types.ts';
import { whyRebuild } from '../updating/change-reasons.ts';
import { wouldShrink } from '../volumes/size.ts';
import { withWALAsVolume } from '../volumes/wal-state.ts';
import { lostInstanceSlots } from './slots.ts';

/** It has had time to start, and does not stream. */
function isNotStreaming(observation: Observation, instance: Instance): boolean {
  const { pod } = instance;
  if (!pod?.member || instance === leaderOf(observation) || isFollowing(observation, instance)) return false;
  return observation.now - pod.createdAt > 15 * SECOND;
}

function mayShrink(observation: Observation): boolean {
  return observation.instances.some(
    (each) => wouldShrink(observation, each) && (!each.volume || !!whyRebuild(observation, each)),
  );
}

function wishesForDisks(observation: Observation, instance: Instance): [boolean, number][] {
  const hasWAL = instance.walVolume && observation.cluster.spec.walStorage;
  return [instance, ...(hasWAL ? [withWALAsVolume(observation, instance)] : [])].flatMap(
    (each): [boolean, number][] => [
      [!!each.volume?.remountSince, 10],
      [mayGrow(each), fullness(each) > 0.4 ? 5 : 30],
    ],
  );
}

/** How often an instance should be probed, in seconds. */
function intervalOf(observation: Observation, instance: Instance): number {
  const { instances, cluster } = observation;
  const isLeader = instance === leaderOf(observation);
  const probedAt = instance.pod?.probe?.at ?? 0;
  const isUnconfirmed =
    isConfigured(observation) && !isConfirmed(observation) && runningMembers(observation).includes(instance);

  const [probe, checksItself] = [instance.pod?.probe, !runsFirstImage(instance)];
  const wishes: [boolean, number][] = [
    [isUnconfirmed && !!notLoaded(observation, instance), 2],
    [
      isLeader ? instances.some((each) => isNotStreaming(observation, each)) : isNotStreaming(observation, instance),
      instance.group.applyDelay ? 30 : 10,
    ],
    ...wishesForDisks(observation, instance),
    [isLeader && mayShrink(observation), 30],
    [isLeader && !checksItself, 15],
    [!checksItself && !!probe?.silentSince, 3],
    [isLeader && cluster.spec.replication.slots.length > 0, 60],
    [isLeader && lostInstanceSlots(observation).length > 0, 2],
    // A replica that was away may have left its slot invalid at the last moment, and still streams through it.
    [isLeader && instances.some(({ pod }) => (pod?.readinessSince ?? 0) + TWO_LOOPS_MS > probedAt), 10],
    [isLeader, 300],
  ];
  return Math.min(...wishes.flatMap(([applies, seconds]) => (applies ? [seconds] : [])));
}

export const probes: Rule<Probe> = (observation) => {
  const schedule = observation.instances
    .filter(({ pod }) => pod?.reachable)
    .map((instance) => ({
      instance,
      due: (instance.pod?.probe?.at ?? 0) + intervalOf(observation, instance) * SECOND,
    }))
    .filter(({ due }) => due < Infinity)
    .sort((a, b) => a.due - b.due);
  return schedule.map(({ instance, due }): Decision<Probe> => {
    const { name, pod } = instance;
    if (due > observation.now) return { reason: `Waiting to probe ${name}`, until: due };
    const readVolume = isNotStreaming(observation, instance) && !!leaderOf(observation);
    const measure =
      (instance === leaderOf(observation) && mayShrink(observation)) || (mayGrow(instance) && fullness(instance) > 0.4);
    return {
      reason: `Probing ${name}`,
      command: { type: 'Probe', subject: `${name} ${pod?.probe?.at ?? ''}`, instance: name, readVolume, measure },
    };
  });
};
