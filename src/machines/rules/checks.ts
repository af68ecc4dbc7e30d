import { DEFAULT_ROLE } from '../../api/names.ts';
import type { Instance, Observation } from '../../api/observation.ts';
import { SECOND } from '../../api/time.ts';
import type { Verdict } from '../chart-types.ts';
import { isConfigured, wantedSettingsVersion } from './configuration.ts';
import { isFollowing, isPromotable, leaderOf } from './health.ts';
import { rebuildNeed, wouldShrink } from './needs.ts';
import { type Rule, troubled } from './rule.ts';
import { fullness, mayGrow } from './volumes.ts';

const runningMembers = ({ instances }: Observation): Instance[] =>
  instances.filter(({ process }) => process?.reachable && process.member?.state === 'running' && process.ready);

const isConfirmed = (observation: Observation): boolean =>
  observation.cluster.status.settingsVersion === wantedSettingsVersion(observation);

function slotProblem({ cluster }: Observation, instance: Instance): Verdict | undefined {
  const server = instance.process?.probe?.server;
  const slot = cluster.spec.replication.slots.find(({ name }) => !server?.slots.some((found) => found.name === name));
  if (!slot || !server || !isPromotable(instance)) return undefined;
  const cannot = (what: string): Verdict => troubled('SlotNotMade', `The slot ${slot.name} cannot be made: ${what}`);
  if (!server.libraries.includes(slot.plugin)) return cannot(`the image has no plugin ${slot.plugin}`);
  // The default database comes a moment after the primary does.
  if (!server.databases.includes(slot.database) && slot.database !== DEFAULT_ROLE)
    return cannot(`there is no database ${slot.database}`);
  return { reason: `Waiting for the slot ${slot.name} on ${instance.name}` };
}

/** What it has yet to load. Patroni must also have published any restart that PostgreSQL asks for. */
function notLoaded(observation: Observation, instance: Instance): Verdict | undefined {
  const { probe, member } = instance.process ?? {};
  const server = probe?.server;
  const isLoaded =
    server?.settingsVersion === wantedSettingsVersion(observation) &&
    server?.pendingRestart.every((name) => member?.pendingRestart[name]);
  return isLoaded
    ? slotProblem(observation, instance)
    : { reason: `Waiting for ${instance.name} to load the new settings` };
}

/** Members load settings at different moments. Until all have, it is not known who must restart. */
export function awaitSettings(observation: Observation): Verdict | undefined {
  if (!observation.store.accepted || (isConfigured(observation) && isConfirmed(observation))) return undefined;
  const waits = runningMembers(observation).flatMap((instance) => notLoaded(observation, instance) ?? []);
  return waits.find(({ problem }) => problem) ?? waits[0] ?? { reason: 'Waiting for the settings to be in force' };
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

export const lostSlots: Rule = (observation) => {
  const slots = leaderOf(observation)?.process?.probe?.server?.slots ?? [];
  const lost = observation.cluster.spec.replication.slots.find(({ name }) =>
    slots.some((slot) => slot.name === name && slot.lost),
  );
  const remedy = 'Take it out of the spec and add it again, and give its consumer a fresh copy';
  return (
    lost &&
    troubled(
      'SlotLost',
      `The slot ${lost.name} fell further behind than max_slot_wal_keep_size, and has lost changes. ${remedy}`,
    )
  );
};

/** It has had time to start, and does not stream. */
function isAstray(observation: Observation, instance: Instance): boolean {
  const { process } = instance;
  if (!process?.member || instance === leaderOf(observation) || isFollowing(observation, instance)) return false;
  return observation.now - process.createdAt > 15 * SECOND;
}

/** How often an instance should be probed, in seconds. A settled cluster that has no need of it is never. */
function intervalOf(observation: Observation, instance: Instance): number {
  const { instances, cluster } = observation;
  const isLeader = instance === leaderOf(observation);
  const isUnconfirmed =
    isConfigured(observation) && !isConfirmed(observation) && runningMembers(observation).includes(instance);
  const wait = isUnconfirmed ? notLoaded(observation, instance) : undefined;
  const needsMeasuring = (each: Instance): boolean =>
    !!rebuildNeed(observation, each) && wouldShrink(observation, each);
  const wishes: [boolean, number][] = [
    [!!wait, wait?.problem ? 10 : 1.5],
    [
      isLeader ? instances.some((each) => isAstray(observation, each)) : isAstray(observation, instance),
      instance.group.applyDelay ? 30 : 10,
    ],
    [!!instance.volume?.remountSince, 10],
    [mayGrow(instance), fullness(instance) > 0.4 ? 5 : 30],
    [isLeader && instances.some(needsMeasuring), 30],
    [isLeader && cluster.spec.replication.slots.length > 0, 60],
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
