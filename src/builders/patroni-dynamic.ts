import type { Cluster } from '../api/cluster.ts';
import { names } from '../api/names.ts';
import type { UserSettings } from '../api/observation.ts';
import { MiB } from '../api/quantity.ts';
import { hbaLines, identLines } from './hba.ts';
import { clusterParameters } from './parameters.ts';

export const LEASE_SECONDS = 20;
export const MAX_ASYNCHRONOUS_LAG = 16 * MiB;

export interface Topology {
  instances: string[];
  /** The smallest volume's. */
  diskBytes: number;
}

/** The part of Patroni's configuration that all members share, and follow while they run. */
export function patroniDynamicConfig(
  cluster: Cluster,
  user: UserSettings,
  topology: Topology,
): Record<string, unknown> {
  const { mode, standbys } = cluster.spec.replication;
  const synchronous = mode !== 'asynchronous';
  return {
    ttl: LEASE_SECONDS,
    loop_wait: 5,
    retry_timeout: 5,
    failsafe_mode: true,
    primary_start_timeout: 25,
    check_timeline: true,
    synchronous_mode: synchronous,
    synchronous_mode_strict: mode === 'strict',
    synchronous_node_count: standbys,
    // The limit would also rule out a synchronous standby that holds every acknowledged row.
    maximum_lag_on_failover: synchronous ? Number.MAX_SAFE_INTEGER : MAX_ASYNCHRONOUS_LAG,
    // A declared slot outlives its pod, and with no grace period it goes as soon as its instance does.
    member_slots_ttl: 0,
    slots: Object.fromEntries(topology.instances.map((instance) => [names.slot(instance), { type: 'physical' }])),
    postgresql: {
      use_pg_rewind: true,
      use_slots: true,
      parameters: clusterParameters(cluster.spec, user, topology.diskBytes),
      pg_hba: hbaLines(user),
      pg_ident: identLines,
    },
  };
}
