import { type Cluster, isStandby } from '../../../api/postgres/cluster.ts';
import { isClosedForImport } from '../../../api/postgres/import-status.ts';
import { names, paths, SETTINGS_VERSION, UPSTREAM_PORT } from '../../../api/postgres/names.ts';
import { digest } from '../../../lib/digest.ts';
import { mergeByName } from '../../../lib/merge-by-name.ts';
import { MiB } from '../../../lib/quantity.ts';
import type { UserSettings } from '../../../observe/postgres/observation.ts';
import { hbaLines, identLines } from './hba.ts';
import { clusterParameters } from './parameters.ts';

export const LEASE_SECONDS = 20;
export const LOOP_SECONDS = 5;
export const MAX_ASYNCHRONOUS_LAG = 16 * MiB;

export interface Topology {
  instances: string[];
  /** That of the smallest volume that may be the primary's. */
  diskBytes: number;
  /** How many standbys confirm each commit. */
  standbys: number;
  strict: boolean;
  /** In a major upgrade. It is synchronous throughout, so that a primary which is paused and cut off commits nothing. */
  cutOver?: { isPaused: boolean };
  /** Patroni is not told of these yet. */
  unpreparedSlots?: string[];
}

/** Changes with whatever members have to load. */
export function settingsVersion({ spec }: Cluster, user: UserSettings, { diskBytes }: Topology): string {
  return digest([clusterParameters(spec, user, diskBytes), hbaLines(user), spec.replication.slots]);
}

/**
 * At a change that touches no parameter, Patroni forgets the restart that a removed one is waiting for. So every change
 * touches one, and Patroni asks PostgreSQL again.
 */
export function stamped(config: Record<string, unknown>): Record<string, unknown> {
  const withStamp = (stamp: string | null): Record<string, unknown> =>
    mergeByName(config, { postgresql: { parameters: { 'howdah.config_version': stamp } } }) as Record<string, unknown>;
  return withStamp(digest(withStamp(null)));
}

function upstreamOf({ spec: { standby } }: Cluster): Record<string, unknown> | undefined {
  if (!standby?.enabled) return undefined;
  return {
    ...(standby.primary && { host: paths.run, port: UPSTREAM_PORT }),
    restore_command: standby.repository && 'howdah-pgbackrest follow %f %p',
  };
}

function whileImporting({ parameters }: UserSettings): Record<string, string> {
  return {
    // A source says nothing while it decodes a large transaction, and does that again at each attempt.
    wal_receiver_timeout: '2min',
    wal_retrieve_retry_interval: '2s',
    // The jobs came with the data, and still run on the source.
    ...(parameters.shared_preload_libraries?.includes('pg_cron') && { 'cron.launch_active_jobs': 'off' }),
  };
}

/** The part of Patroni's configuration that all members share, and follow while they run. */
export function patroniDynamicConfig(
  cluster: Cluster,
  user: UserSettings,
  topology: Topology,
): Record<string, unknown> {
  const { mode, slots: declared } = cluster.spec.replication;
  const slots = declared.filter(({ name }) => !topology.unpreparedSlots?.includes(name));
  // What an import has confirmed to its source must outlast a failover.
  const synchronous =
    (mode !== 'asynchronous' || !!topology.cutOver || isClosedForImport(cluster)) && !isStandby(cluster);
  return stamped({
    ttl: LEASE_SECONDS,
    loop_wait: LOOP_SECONDS,
    retry_timeout: 5,
    failsafe_mode: true,
    pause: topology.cutOver?.isPaused || undefined,
    primary_start_timeout: 25,
    check_timeline: true,
    synchronous_mode: synchronous,
    synchronous_mode_strict: synchronous && topology.strict,
    synchronous_node_count: topology.standbys,
    // The limit would also rule out a synchronous standby that holds every acknowledged row.
    maximum_lag_on_failover: synchronous ? Number.MAX_SAFE_INTEGER : MAX_ASYNCHRONOUS_LAG,
    // Patroni would drop every slot that is not declared, a subscriber's included. Howdah drops its own.
    ignore_slots: [{ type: 'logical' }, { type: 'physical' }],
    member_slots_ttl: 0,
    slots: Object.fromEntries([
      ...topology.instances.map((instance) => [names.slot(instance), { type: 'physical' }]),
      ...slots.map(({ name, database, plugin }) => [name, { type: 'logical', database, plugin }]),
    ]),
    standby_cluster: upstreamOf(cluster),
    postgresql: {
      use_pg_rewind: true,
      use_slots: true,
      parameters: {
        ...clusterParameters(cluster.spec, user, topology.diskBytes),
        ...(isClosedForImport(cluster) && whileImporting(user)),
        [SETTINGS_VERSION]: settingsVersion(cluster, user, topology),
      },
      pg_hba: hbaLines(user),
      pg_ident: identLines,
    },
  });
}
