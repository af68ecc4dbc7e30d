import type { Probe } from '../../../actors/postgres/members/probe.ts';
import { PERCENT_STEP, type ServerReport } from '../../../api/postgres/contract/server-report.ts';
import { names } from '../../../api/postgres/names.ts';
import { SECOND } from '../../../lib/time.ts';
import { type Instance, type Observation, runsFirstImage } from '../../../observe/postgres/observation.ts';
import type { Decision } from '../../cluster/types.ts';
import { fullness, GROW_AT, isOnSharedDisk, mayGrow } from '../../common/volumes/size.ts';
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

const reportOf = ({ pod }: Instance): ServerReport | undefined => pod?.member?.serverReport;

/** The more of what the last probe has found and the least that the pod's rounded report can mean. */
function fullnessOf(instance: Instance): number {
  return Math.max(fullness(instance), ((reportOf(instance)?.percentUsed ?? 0) - PERCENT_STEP) / 100);
}

/** It applies, and asks for a probe after so many seconds. */
type Wish = [boolean, number];

function wishesForDisks(observation: Observation, instance: Instance): Wish[] {
  const hasWAL = instance.walVolume && observation.cluster.spec.walStorage;
  return [instance, ...(hasWAL ? [withWALAsVolume(observation, instance)] : [])].flatMap((each): Wish[] => [
    [!!each.volume?.remountSince, 10],
    reportOf(each)
      ? [mayGrow(each) && fullnessOf(each) >= GROW_AT, isOnSharedDisk(each) ? 60 : 5]
      : [mayGrow(each), fullness(each) > 0.4 ? 5 : 30],
  ]);
}

/** What a report would have told. */
function wishesWithoutReport(observation: Observation, instance: Instance, isLeader: boolean): Wish[] {
  const { instances, cluster } = observation;
  const probe = instance.pod?.probe;
  return [
    [isLeader && runsFirstImage(instance), 15],
    [runsFirstImage(instance) && !!probe?.silentSince, 3],
    [isLeader && cluster.spec.replication.slots.length > 0, 60],
    // A replica that was away may have left its slot invalid at the last moment, and still streams through it.
    [isLeader && instances.some(({ pod }) => (pod?.readinessSince ?? 0) + TWO_LOOPS_MS > (probe?.at ?? 0)), 10],
    [isLeader, 300],
  ];
}

/** The report or the last probe shows something amiss, and probes follow it until both show that it is over. */
function wishesByReport(observation: Observation, { pod }: Instance, report: ServerReport, isLeader: boolean): Wish[] {
  const { instances, cluster, store } = observation;
  const [probed, holding] = [pod?.probe?.server?.slots, pod?.member?.writeCheck?.slots];
  const isAmiss = ({ name }: { name: string }): boolean =>
    report.lostSlots.includes(name) ||
    !holding?.includes(name) ||
    (!!probed && !probed.some((slot) => slot.name === name && !slot.lost));
  return [
    [report.settingsVersion !== store.settingsVersion || !!pod?.probe?.behindSince, 5],
    [isLeader && instances.some(({ name }) => report.lostSlots.includes(names.slot(name))), 2],
    [isLeader && cluster.spec.replication.slots.some(isAmiss), 10],
    [!!pod?.probe && !pod.probe.server, 10],
    // The remedy depends on whether the disk is shared.
    [pod?.member?.writeCheck?.refusal?.cause === 'DiskFull', 30],
  ];
}

/** How often an instance should be probed, in seconds. */
function intervalOf(observation: Observation, instance: Instance): number {
  const [isLeader, report] = [instance === leaderOf(observation), reportOf(instance)];
  const isUnconfirmed =
    isConfigured(observation) && !isConfirmed(observation) && runningMembers(observation).includes(instance);
  const watched = isLeader ? observation.instances : [instance];
  const wishes: Wish[] = [
    [isUnconfirmed && !!notLoaded(observation, instance), 2],
    [watched.some((each) => isNotStreaming(observation, each)), instance.group.applyDelay ? 30 : 10],
    ...wishesForDisks(observation, instance),
    [isLeader && mayShrink(observation), 30],
    [isLeader && lostInstanceSlots(observation).length > 0, 2],
    ...(report
      ? wishesByReport(observation, instance, report, isLeader)
      : wishesWithoutReport(observation, instance, isLeader)),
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
      (instance === leaderOf(observation) && mayShrink(observation)) ||
      (mayGrow(instance) && fullnessOf(instance) > 0.4);
    return {
      reason: `Probing ${name}`,
      command: { type: 'Probe', subject: `${name} ${pod?.probe?.at ?? ''}`, instance: name, readVolume, measure },
    };
  });
};
