import type { WriteStatus } from '../../../actors/common/write-status.ts';
import type { DropLostSlot } from '../../../actors/postgres/members/drop-lost-slot.ts';
import type { DropSlots } from '../../../actors/postgres/members/drop-slots.ts';
import type { ClusterSpec } from '../../../api/postgres/cluster-spec.ts';
import { instanceSlotPattern } from '../../../api/postgres/cluster.ts';
import { names } from '../../../api/postgres/names.ts';
import { wantedDatabases } from '../../../builders/postgres/access/wanted-access.ts';
import { LOOP_SECONDS } from '../../../builders/postgres/configuration/patroni-dynamic.ts';
import { digest } from '../../../lib/digest.ts';
import { SECOND } from '../../../lib/time.ts';
import type { Instance, Observation } from '../../../observe/postgres/observation.ts';
import type { Decision } from '../../cluster/types.ts';
import { transientProblem } from '../../common/decisions.ts';
import { isPromotable } from '../../common/members.ts';
import { lastResultOf, type Poll, pollEvery } from '../../common/polling.ts';
import { isConfigured } from '../configuration/patroni-config.ts';
import { leaderOf } from '../members/health.ts';
import { writeStatus } from '../status/write-status.ts';
import type { Rule } from '../types.ts';

type Slot = ClusterSpec['replication']['slots'][number];

/** By the primary's last probe. Such a slot holds nothing else up: the cure may be a new image. */
function whyNotMade(observation: Observation, { name, plugin, database }: Slot): string | undefined {
  const server = leaderOf(observation)?.pod?.probe?.server;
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

export function awaitSlots(observation: Observation, instance: Instance): Decision | undefined {
  const found = instance.pod?.probe?.server?.slots ?? [];
  const slot = observation.cluster.spec.replication.slots.find(
    (each) => !found.some(({ name }) => name === each.name) && !whyNotMade(observation, each),
  );
  return slot && isPromotable(instance)
    ? { reason: `Waiting for the slot ${slot.name} on ${instance.name}` }
    : undefined;
}

export function lostInstanceSlots(observation: Observation): string[] {
  const found = leaderOf(observation)?.pod?.probe?.server?.slots ?? [];
  const slots = observation.instances.map(({ name }) => names.slot(name));
  return found.filter(({ name, lost }) => lost && slots.includes(name)).map(({ name }) => name);
}

export const renewLostSlots: Rule<DropLostSlot> = (observation) => {
  const primary = leaderOf(observation)?.name ?? '';
  return lostInstanceSlots(observation).map((slot) => ({
    reason: `Renewing the slot ${slot}, which outgrew its limit`,
    command: { type: 'DropLostSlot', subject: slot, primary, slot },
  }));
};

export const slotProblems: Rule = (observation) => {
  const found = leaderOf(observation)?.pod?.probe?.server?.slots ?? [];
  return observation.cluster.spec.replication.slots.flatMap((slot): Decision[] => {
    const why = whyNotMade(observation, slot);
    if (why) return [transientProblem('SlotNotMade', `The slot ${slot.name} cannot be made: ${why}`)];
    const remedy = 'Take it out of the spec and add it again, and give its consumer a fresh copy';
    const isLost = found.some(({ name, lost }) => name === slot.name && lost);
    return isLost
      ? [
          transientProblem(
            'SlotLost',
            `The slot ${slot.name} fell further behind than max_slot_wal_keep_size, and has lost changes. ${remedy}`,
          ),
        ]
      : [];
  });
};

/** Patroni may make a slot once more in the loop in which it learns that it is no longer wanted. */
const DROP_AGAIN_MS = 2 * LOOP_SECONDS * SECOND;

/** Each member has its own copy of a slot. Status keeps a slot's name until all have dropped it. */
export const dropRetiredSlots: Rule<DropSlots | WriteStatus> = (observation) => {
  const { cluster, instances } = observation;
  const [declared, known] = [cluster.spec.replication.slots.map(({ name }) => name), cluster.status.slots ?? []];
  const retired = known.filter((name) => !declared.includes(name));
  if (declared.some((name) => !known.includes(name)))
    return writeStatus('Noting the slots', { slots: [...retired, ...declared] });
  if (!isConfigured(observation)) return undefined;
  const wanted = instances.map(({ name }) => name);
  const isSurplus = (slot: string): boolean =>
    new RegExp(instanceSlotPattern(cluster)).test(slot) && !wanted.map(names.slot).includes(slot);
  const pollOf = ({ name, pod }: Instance): Poll => ({
    key: `slots ${name}`,
    version: digest([retired, wanted, pod?.volume]),
  });
  const isDone = (instance: Instance): boolean => {
    const { at = 0, since = 0 } = lastResultOf(observation, pollOf(instance)) ?? {};
    return at - since >= DROP_AGAIN_MS;
  };
  if (retired.length > 0 && instances.every(isDone))
    return writeStatus('Noting the slots', { slots: declared.length > 0 ? declared : undefined });
  return instances.flatMap((instance) => {
    const { name, pod } = instance;
    const { writeCheck, state } = pod?.member ?? {};
    // The first image does not tell its slots.
    const isDue = writeCheck?.slots?.some(isSurplus) || ((retired.length > 0 || !writeCheck) && !isDone(instance));
    const command = { type: 'DropSlots', instance: name, retired, instances: wanted } as const;
    return isDue && pod?.reachable && state === 'running'
      ? pollEvery(
          observation,
          pollOf(instance),
          DROP_AGAIN_MS,
          command,
          `Dropping the slots that ${name} no longer needs`,
        )
      : [];
  });
};

/** Slots that users have made themselves stay. */
export function describeUndeclaredSlots({ cluster, instances }: Observation): string | undefined {
  const isOurs = (slot: string): boolean =>
    new RegExp(instanceSlotPattern(cluster)).test(slot) ||
    [...(cluster.status.slots ?? []), ...cluster.spec.replication.slots.map(({ name }) => name)].includes(slot);
  const found = instances.flatMap(({ name, pod }) => {
    const probed = pod?.probe?.server?.slots.filter(({ lost }) => !lost).map((slot) => slot.name);
    const slots = pod?.member?.writeCheck ? pod.member.writeCheck.slots : probed;
    return (slots ?? []).filter((slot) => !isOurs(slot)).map((slot) => `${slot} on ${name}`);
  });
  return found.length > 0
    ? `These slots hold WAL, are not in replication.slots, and so do not outlast a failover: ${found.slice(0, 5).join(', ')}`
    : undefined;
}
