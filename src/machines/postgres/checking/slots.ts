import type { DropLostSlot } from '../../../actors/postgres/members/drop-lost-slot.ts';
import type { ClusterSpec } from '../../../api/postgres/cluster-spec.ts';
import { names } from '../../../api/postgres/names.ts';
import { wantedDatabases } from '../../../builders/postgres/access/wanted-access.ts';
import type { Instance, Observation } from '../../../observe/postgres/observation.ts';
import type { Decision } from '../../cluster/types.ts';
import { transientProblem } from '../../common/decisions.ts';
import { isPromotable, leaderOf } from '../members/health.ts';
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
