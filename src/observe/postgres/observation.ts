import type { PostgresBackup } from '../../api/postgres/backup.ts';
import { type Cluster, type ClusterResource, isStandby } from '../../api/postgres/cluster.ts';
import type { VolumeReport } from '../../api/postgres/contract/gate.ts';
import type { ServerReport } from '../../api/postgres/contract/server-report.ts';
import type { WriteCheck } from '../../api/postgres/contract/write-check.ts';
import type { Group } from '../../api/postgres/groups.ts';
import type { Operation } from '../../api/postgres/operation.ts';
import type { Standby } from '../../api/postgres/source-spec.ts';
import type { CommonInstance, CommonPod, Volume } from '../common/instance.ts';
import type { CommonObservation } from '../common/observation.ts';
import type { HostsView } from './host-report.ts';
import type { ProbeResult } from './probe.ts';
import type { PollResult } from './task.ts';

/** Who may start Patroni: nobody, the first instance alone, or all. */
export interface Gate {
  first?: string;
  initdb?: string[];
  open?: boolean;
  /** The cluster hibernates, and a replica has every commit that `first` acknowledged. */
  replicated?: boolean;
  /** These wait, whatever else it says. */
  fenced?: string[];
}

/** The user's part of the configuration, once PostgreSQL has accepted it. */
export interface UserSettings {
  parameters: Record<string, string>;
  hba: string[];
  /** Libraries that Howdah added for a declared extension. */
  preloaded?: string[];
  /** Those that it would have added, and the image that lacks them. */
  lacking?: { image: string; libraries: string[] };
}

/** What Patroni says of its member. */
export interface Member {
  state: string;
  role: string;
  streaming: boolean;
  paused: boolean;
  /** It runs without the tag that keeps it from being a synchronous standby. */
  maySync: boolean;
  timeline?: number;
  lsn?: number;
  /** Parameters that PostgreSQL must restart for. */
  pendingRestart: Record<string, { from: string; to: string }>;
  /** The first image publishes none. */
  writeCheck?: WriteCheck;
  /** Without it, the instance is polled. */
  serverReport?: ServerReport;
  /** It has yet to archive WAL that it wrote as the primary. */
  hasLeftovers?: boolean;
  leftoversFor?: string[];
  /** It has been promoted, and no other member is rewound to it before that checkpoint has ended. */
  awaitsFirstCheckpoint?: boolean;
}

/** The cause of the problem of an instance that cannot even be told to stop. */
export const OUT_OF_REACH = 'OutOfReach';

export interface InstancePod extends CommonPod {
  /** The major version that it was made for. Pods of the first release do not say. */
  version?: number;
  report?: VolumeReport;
  member?: Member;
  probe?: ProbeResult;
}

export interface Instance extends CommonInstance {
  group: Group;
  /** It holds the WAL of `volume`. */
  walVolume?: Volume;
  pod?: InstancePod;
}

/** Every later image publishes a `writeCheck`. */
export const runsFirstImage = ({ pod }: Instance): boolean => !!pod?.member && !pod.member.writeCheck;

/** Only a member that runs tells its image, so while all are down, a cluster that has run may have the first. */
export const mayRunFirstImage = ({ cluster, instances }: Observation): boolean =>
  instances.some(runsFirstImage) || (!!cluster.status.firstReadyAt && !instances.some(({ pod }) => pod?.member));

/** Patroni's store. Members are given by their instance's name. */
export interface Store {
  /** It does not answer, so all else here is empty and says nothing. */
  unreadable?: boolean;
  /** Holds the lock, though it may have expired. */
  leader?: string;
  leaseExpires: number;
  leaderLSN?: number;
  syncLeader?: string;
  syncStandbys: string[];
  /** These hold `LOST_RECORD`, and `leaderLSN` or `syncLeader` is then unset. */
  lostRecords: ('leader' | 'sync')[];
  systemID?: string;
  /** That of the last primary. */
  timeline?: number;
  config?: Record<string, unknown>;
  /** That of `config`. */
  settingsVersion?: string;
  gate: Gate;
  accepted?: UserSettings;
}

/** One cluster at one moment. It holds Secrets, so it is never logged or served. */
export interface Observation extends CommonObservation<Instance> {
  resource: ClusterResource;
  cluster: Cluster;
  store: Store;
  operations: Operation[];
  endedOperations: Operation[];
  /** Finished ones too. */
  drills: Operation[];
  backups: PostgresBackup[];
  scratchPods: InstancePod[];
  poolerPods: InstancePod[];
  pollResults: ReadonlyMap<string, PollResult>;
  hosts?: HostsView;
}

/** What the cluster follows. A promotion still needs it, to replay the last of the archive. */
export function followed({ cluster }: Observation): Standby | undefined {
  return isStandby(cluster) || cluster.status.standby ? cluster.spec.standby : undefined;
}
