import { digest } from '../../lib/digest.ts';

export const CONTAINER = 'postgres';
export const POSTGRES_PORT = 5432;
export const PATRONI_PORT = 8008;
export const METRICS_PORT = 9187;
/** A pooler's, where the primary asks it to hold its clients. */
export const HOLD_PORT = 8009;
/** Names the Unix socket through which a standby cluster streams. */
export const UPSTREAM_PORT = 6543;
export const REPLICATION_ROLE = 'howdah_replication';
export const POOLER_ROLE = 'howdah_pooler';
export const MONITOR_ROLE = 'howdah_monitor';
export const DEFAULT_ROLE = 'app';
/** Every personal login is a member, so that one line of hba can name them all. */
export const PEOPLE_ROLE = 'howdah_people';

/** A StatefulSet's name may have 52 characters and a Service's 63, suffixes included. */
export const MAX_CLUSTER_NAME = 40;
export const MAX_CLUSTER_AND_GROUP_NAME = 47;

/** A custom parameter, by which a server shows which configuration it has loaded. */
export const SETTINGS_VERSION = 'howdah.settings_version';

export const STORE_KEYS = ['config', 'leader', 'sync', 'failover'] as const;
export type StoreKey = (typeof STORE_KEYS)[number];

/**
 * What stands in for a record of Patroni's that was lost: a last primary that is no member, and a position that every
 * replica lags. Patroni then elects no replica, where with no record at all it would elect any.
 */
export const LOST_RECORD = { leader: 'unknown', optime: String(Number.MAX_SAFE_INTEGER) };

export type ScratchPurpose = 'restore' | 'drill' | 'purge' | 'upgrade' | 'image';

// Cluster names have no dots, so a dotted name collides with no other cluster's, and hardly with an application's.
export const names = {
  /** The `r` keeps a read replica apart from the instances of a cluster named `CLUSTER-GROUP`. */
  instance: (cluster: string, ordinal: number, group?: string): string =>
    group ? `${cluster}-${group}-r${ordinal}` : `${cluster}-${ordinal}`,
  /** Each rebuild gives an instance the next generation of volume. */
  volume: (instance: string, generation: number): string => (generation > 1 ? `${instance}.${generation}` : instance),
  pod: (instance: string): string => `${instance}-0`,
  service: (cluster: string, name: string): string => `${cluster}-${name}`,
  /** A role whose name no Secret can have gets a hash too, which keeps it apart from those that read alike. */
  roleSecret: (cluster: string, role: string): string =>
    /^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$/.test(role)
      ? `${cluster}-role-${role}`
      : [`${cluster}-role`, ...(role.toLowerCase().match(/[a-z0-9]+/g) ?? []), digest(role).slice(0, 8)].join('-'),
  caSecret: (cluster: string): string => `${cluster}.ca`,
  tlsSecret: (cluster: string): string => `${cluster}.tls`,
  givenSecret: (cluster: string): string => `${cluster}.given`,
  /** cert-manager's Certificate, and the Secret that it writes. */
  issued: (cluster: string): string => `${cluster}.issued`,
  /** The instances' ConfigMap, and the ServiceMonitor. */
  monitoring: (cluster: string): string => `${cluster}.monitoring`,
  /** The poolers' Secret, ServiceAccount, Role and RoleBinding. */
  poolers: (cluster: string): string => `${cluster}.poolers`,
  remotesSecret: (cluster: string): string => `${cluster}.remotes`,
  /** The ConfigMap with the last valid spec. */
  appliedSpec: (cluster: string): string => `${cluster}.spec`,
  /** No entry of `services` begins with a dash, so none has this name. */
  headlessService: (cluster: string): string => `${cluster}--pods`,
  scratch: (cluster: string, purpose: ScratchPurpose): string => `${cluster}.${purpose}`,
  scope: (cluster: string): string => `${cluster}.patroni`,
  store: (cluster: string, key: StoreKey): string => `${cluster}.patroni-${key}`,
  access: (cluster: string): string => `${cluster}.patroni`,
  budget: (cluster: string, of: 'primary' | 'replicas' | `pooler-${string}`): string => `${cluster}.${of}`,
  /** As Patroni derives it from the member's name. */
  slot: (instance: string): string => `${instance}-0`.replaceAll('-', '_'),
} as const;

export const paths = {
  data: '/data',
  run: '/run/howdah',
  tls: '/etc/howdah/tls',
  remotes: '/etc/howdah/remotes',
  monitoring: '/etc/howdah/monitoring',
  log: '/tmp/log',
} as const;

export function generationOf(volume: string): number {
  return Number(/\.(\d+)$/.exec(volume)?.[1] ?? 1);
}
