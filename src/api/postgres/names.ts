import { digest } from '../../lib/digest.ts';
import { childNames } from '../common/child-names.ts';
import type { EngineNames } from '../common/cluster.ts';
import { labels } from '../common/names.ts';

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

export const POSTGRES: EngineNames = {
  kind: 'PostgresCluster',
  runKinds: ['PostgresOperation', 'PostgresBackup'],
  label: labels.cluster,
  container: CONTAINER,
  suffix: '',
  certificateLogins: { replication: REPLICATION_ROLE, pooler: POOLER_ROLE },
};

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

export const names = {
  ...childNames,
  /** The `r` keeps a read replica apart from the instances of a cluster named `CLUSTER-GROUP`. */
  instance: (cluster: string, ordinal: number, group?: string): string =>
    group ? `${cluster}-${group}-r${ordinal}` : `${cluster}-${ordinal}`,
  /** It comes and goes with the claim of its data. */
  walVolume: (claim: string): string => `${claim}.wal`,
  service: (cluster: string, name: string): string => `${cluster}-${name}`,
  /** A role whose name no Secret can have gets a hash too, which keeps it apart from those that read alike. */
  roleSecret: (cluster: string, role: string): string =>
    /^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$/.test(role)
      ? `${cluster}-role-${role}`
      : [`${cluster}-role`, ...(role.toLowerCase().match(/[a-z0-9]+/g) ?? []), digest(role).slice(0, 8)].join('-'),
  /** The poolers' Secret, ServiceAccount, Role and RoleBinding. */
  poolers: (cluster: string): string => `${cluster}.poolers`,
  /** The passwords that roles with `overlap` will have next. */
  nextPasswords: (cluster: string): string => `${cluster}.next-passwords`,
  remotesSecret: (cluster: string): string => `${cluster}.remotes`,
  /** No entry of `services` begins with a dash, so none has this name. */
  headlessService: (cluster: string): string => `${cluster}--pods`,
  /** The pooler's own name may be too long for it. */
  poolerMetrics: (cluster: string, pooler: string): string => `${cluster}--metrics-${digest(pooler).slice(0, 8)}`,
  scratch: (cluster: string, purpose: ScratchPurpose): string => `${cluster}.${purpose}`,
  scope: (cluster: string): string => `${cluster}.patroni`,
  store: (cluster: string, key: StoreKey): string => `${cluster}.patroni-${key}`,
  access: (cluster: string): string => `${cluster}.patroni`,
  /** As Patroni derives it from the member's name. */
  slot: (instance: string): string => `${instance}-0`.replaceAll('-', '_'),
} as const;

export const paths = {
  data: '/data',
  wal: '/howdah/wal',
  run: '/run/howdah',
  tls: '/etc/howdah/tls',
  remotes: '/etc/howdah/remotes',
  monitoring: '/etc/howdah/monitoring',
  log: '/tmp/log',
  keptLog: '/data/howdah-log',
} as const;
