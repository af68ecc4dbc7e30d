import type { PrepareSlot } from '../../../actors/postgres/members/prepare-slot.ts';
import type { ClusterSpec } from '../../../api/postgres/cluster-spec.ts';
import { digest, isRecord } from '../../../lib/digest.ts';
import type { Observation } from '../../../observe/postgres/observation.ts';
import { isPromotable } from '../../common/members.ts';
import { lastResultOf, type Poll, pollEvery } from '../../common/polling.ts';
import { isFollowing, writerOf } from '../members/health.ts';
import type { Rule } from '../types.ts';

// Patroni copies a new logical slot to a standby by restarting it. So the standbys get theirs first, and Patroni then
// only moves those along. Each begins before the primary's does, so no change is missed after a failover.

type Slot = ClusterSpec['replication']['slots'][number];

/** Before it, a standby cannot make a logical slot. */
export const FIRST_VERSION_WITH_STANDBY_SLOTS = 16;

const standbysOf = (observation: Observation): string[] =>
  observation.instances.filter((each) => isPromotable(each) && isFollowing(observation, each)).map(({ name }) => name);

const pollOf = ({ resource }: Observation, slot: Slot): Poll => ({
  key: `slot ${slot.name}`,
  version: digest([slot, resource.metadata.generation]),
});

export function unpreparedSlots(observation: Observation): Slot[] {
  const { cluster, store } = observation;
  const { version, replication } = cluster.spec;
  if (version < FIRST_VERSION_WITH_STANDBY_SLOTS || !cluster.status.firstReadyAt) return [];
  const known = isRecord(store.config?.slots) ? store.config.slots : {};
  const fresh = replication.slots.filter(
    (slot) => !known[slot.name] && !lastResultOf(observation, pollOf(observation, slot)),
  );
  return fresh.length > 0 && standbysOf(observation).length > 0 ? fresh : [];
}

export const prepareSlots: Rule<PrepareSlot> = (observation) =>
  unpreparedSlots(observation).flatMap((slot) => {
    const primary = writerOf(observation);
    const { databases, libraries } = primary?.pod?.probe?.server ?? {};
    if (!primary || !databases?.includes(slot.database) || !libraries?.includes(slot.plugin)) return [];
    const command = { type: 'PrepareSlot', slot, primary: primary.name, standbys: standbysOf(observation) } as const;
    return pollEvery(
      observation,
      pollOf(observation, slot),
      0,
      command,
      `Making the slot ${slot.name} on the standbys`,
    );
  });
