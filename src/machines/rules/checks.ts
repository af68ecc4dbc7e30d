import type { ClusterSpec } from '../../api/cluster-spec.ts';
import { names } from '../../api/names.ts';
import type { Instance, Observation } from '../../api/observation.ts';
import { SECOND } from '../../api/time.ts';
import { wantedDatabases } from '../../builders/wanted-access.ts';
import type { Verdict } from '../chart-types.ts';
import { isConfigured, wantedSettingsVersion } from './configuration.ts';
import { wouldShrink } from './fit.ts';
import { isFollowing, isPromotable, leaderOf } from './health.ts';
import { rebuildNeed } from './needs.ts';
import { type Rule, troubled } from './rule.ts';
import { fullness, mayGrow } from './volumes.ts';

const TWO_LOOPS_MS = 10 * SECOND;

const runningMembers = ({ instances }: Observation): Instance[] =>
  instances.filter(({ process }) => process?.reachable && process.member?.state === 'running' && process.ready);

const isConfirmed = (observation: Observation): boolean =>
  observation.cluster.status.settingsVersion === wantedSettingsVersion(observation);

type Slot = ClusterSpec['replication']['slots'][number];

/** By the primary's last probe. Such a slot holds nothing else up: the cure may be a new image. */
function whyNotMade(observation: Observation, { name, plugin, database }: Slot): string | undefined {
  const server = leaderOf(observation)?.process?.probe?.server;
  if (!server || server.slots.some((slot) => slot.name === name)) return undefined;
  if (!server.libraries.includes(plugin)) return `the image has no plugin ${plugin}`;
  // A declared database comes a moment after the primary does.
  const { cluster } = observation;
  const isComing =
    cluster.settings.manageRoles &&
    wantedDatabases(cluster).some((each) => each.name === database && each.ensure === 'present') &&
    !cluster.status.databases?.some((each) => each.name === database && each.problem);
  return server.databases.includes(database) || isComing ? undefined : `there is no database ${database}`;
}

function awaitSlots(observation: Observation, instance: Instance): Verdict | undefined {
  const found = instance.process?.probe?.server?.slots ?? [];
  const slot = observation.cluster.spec.replication.slots.find(
    (each) => !found.some(({ name }) => name === each.name) && !whyNotMade(observation, each),
  );
  return slot && isPromotable(instance)
    ? { reason: `Waiting for the slot ${slot.name} on ${instance.name}` }
    : undefined;
}

/** What it has yet to load. Patroni must also have published any restart that PostgreSQL asks for. */
function notLoaded(observation: Observation, instance: Instance): Verdict | undefined {
  const { probe, member } = instance.process ?? {};
  const server = probe?.server;
  const isLoaded =
    server?.settingsVersion === wantedSettingsVersion(observation) &&
    server?.pendingRestart.every((name) => member?.pendingRestart[name]);
  return isLoaded
    ? awaitSlots(observation, instance)
    : { reason: `Waiting for ${instance.name} to load the new settings` };
}

/** Members load settings at different moments. Until all have, it is not known who must restart. */
export function awaitSettings(observation: Observation): Verdict | undefined {
  if (!observation.store.accepted || (isConfigured(observation) && isConfirmed(observation))) return undefined;
  const waits = runningMembers(observation).flatMap((instance) => notLoaded(observation, instance) ?? []);
  return waits[0] ?? { reason: 'Waiting for the settings to be in force' };
}

export const confirmSettings: Rule = (observation) => {
  if (!isConfigured(observation) || isConfirmed(observation)) return undefined;
  const members = runningMembers(observation);
  // Members that have yet to start will do so with these settings. Slots, though, only come once they run.
  const isTooEarly = observation.store.gate.open
    ? !leaderOf(observation)
    : observation.cluster.spec.replication.slots.length > 0;
  if (isTooEarly || members.some((instance) => notLoaded(observation, instance))) return undefined;
  const changes = { settingsVersion: wantedSettingsVersion(observation) };
  return {
    reason: 'Every instance has loaded the settings',
    command: { type: 'WriteStatus', subject: `settings ${changes.settingsVersion}`, changes },
  };
};

/** Patroni stores settings that come while PostgreSQL is starting, and then never writes them out. */
export const reloadStragglers: Rule = (observation) =>
  runningMembers(observation).flatMap(({ name, process }): Verdict[] => {
    const { at = 0, behindSince = at } = process?.probe ?? {};
    if (isConfirmed(observation) || at - behindSince < TWO_LOOPS_MS) return [];
    return [
      {
        reason: `Asking ${name} to load the new settings`,
        command: { type: 'ReloadSettings', subject: name, instance: name },
      },
    ];
  });

function lostInstanceSlots(observation: Observation): string[] {
  const found = leaderOf(observation)?.process?.probe?.server?.slots ?? [];
  const slots = observation.instances.map(({ name }) => names.slot(name));
  return found.filter(({ name, lost }) => lost && slots.includes(name)).map(({ name }) => name);
}

export const renewLostSlots: Rule = (observation) => {
  const primary = leaderOf(observation)?.name ?? '';
  return lostInstanceSlots(observation).map((slot) => ({
    reason: `Renewing the slot ${slot}, which outgrew its limit`,
    command: { type: 'DropLostSlot', subject: slot, primary, slot },
  }));
};

export const slotProblems: Rule = (observation) => {
  const found = leaderOf(observation)?.process?.probe?.server?.slots ?? [];
  return observation.cluster.spec.replication.slots.flatMap((slot): Verdict[] => {
    const why = whyNotMade(observation, slot);
    if (why) return [troubled('SlotNotMade', `The slot ${slot.name} cannot be made: ${why}`)];
    const remedy = 'Take it out of the spec and add it again, and give its consumer a fresh copy';
    const isLost = found.some(({ name, lost }) => name === slot.name && lost);
    return isLost
      ? [
          troubled(
            'SlotLost',
            `The slot ${slot.name} fell further behind than max_slot_wal_keep_size, and has lost changes. ${remedy}`,
          ),
        ]
      : [];
  });
};

/** It has had time to start, and does not stream. */
function isAstray(observation: Observation, instance: Instance): boolean {
  const { process } = instance;
  if (!process?.member || instance === leaderOf(observation) || isFollowing(observation, instance)) return false;
  return observation.now - process.createdAt > 15 * SECOND;
}

/** How often an instance should be probed, in seconds. */
function intervalOf(observation: Observation, instance: Instance): number {
  const { instances, cluster } = observation;
  const isLeader = instance === leaderOf(observation);
  const probedAt = instance.process?.probe?.at ?? 0;
  const isUnconfirmed =
    isConfigured(observation) && !isConfirmed(observation) && runningMembers(observation).includes(instance);

  const needsMeasuring = (each: Instance): boolean =>
    wouldShrink(observation, each) && (!each.volume || !!rebuildNeed(observation, each));
  const wishes: [boolean, number][] = [
    [isUnconfirmed && !!notLoaded(observation, instance), 2],
    [
      isLeader ? instances.some((each) => isAstray(observation, each)) : isAstray(observation, instance),
      instance.group.applyDelay ? 30 : 10,
    ],
    [!!instance.volume?.remountSince, 10],
    [mayGrow(instance), fullness(instance) > 0.4 ? 5 : 30],
    [isLeader && instances.some(needsMeasuring), 30],
    [isLeader && cluster.spec.replication.slots.length > 0, 60],
    [isLeader && lostInstanceSlots(observation).length > 0, 2],
    // A replica that was away may have left its slot invalid at the last moment, and still streams through it.
    [isLeader && instances.some(({ process }) => (process?.readinessSince ?? 0) + TWO_LOOPS_MS > probedAt), 10],
    [isLeader, 300],
  ];
  return Math.min(...wishes.flatMap(([applies, seconds]) => (applies ? [seconds] : [])));
}

export const probes: Rule = (observation) => {
  const schedule = observation.instances
    .filter(({ process }) => process?.reachable)
    .map((instance) => ({
      instance,
      due: (instance.process?.probe?.at ?? 0) + intervalOf(observation, instance) * SECOND,
    }))
    .filter(({ due }) => due < Infinity)
    .sort((a, b) => a.due - b.due);
  return schedule.map(({ instance, due }): Verdict => {
    const { name, process } = instance;
    if (due > observation.now) return { reason: `Waiting to probe ${name}`, until: due };
    const readVolume = isAstray(observation, instance) && !!leaderOf(observation);
    return {
      reason: `Probing ${name}`,
      command: { type: 'Probe', subject: `${name} ${process?.probe?.at ?? ''}`, instance: name, readVolume },
    };
  });
};
