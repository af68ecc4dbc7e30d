import { annotations } from '../../api/common/names.ts';
import type { Live, LiveObject } from '../../api/common/objects.ts';
import type { PostgresBackup } from '../../api/postgres/backup.ts';
import { type Cluster, type ClusterResource, isStandby } from '../../api/postgres/cluster.ts';
import type { VolumeReport } from '../../api/postgres/contract/gate.ts';
import type { WriteCheck } from '../../api/postgres/contract/write-check.ts';
import type { Group } from '../../api/postgres/groups.ts';
import type { Operation } from '../../api/postgres/operation.ts';
import type { Standby } from '../../api/postgres/source-spec.ts';
import type { CommonObservation, Platform } from '../common/observation.ts';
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
  /** It has yet to archive WAL that it wrote as the primary. */
  hasLeftovers?: boolean;
  leftoversFor?: string[];
  /** It has been promoted, and no other member is rewound to it before that checkpoint has ended. */
  awaitsFirstCheckpoint?: boolean;
}

/** The cause of the problem of an instance that cannot even be told to stop. */
export const OUT_OF_REACH = 'OutOfReach';

export interface PodProblem {
  cause: string;
  message: string;
  since: number;
}

/** A running, or starting, copy of an instance. */
export interface InstancePod {
  object: LiveObject;
  templateHash?: string;
  /** The major version that it was made for. Pods of the first release do not say. */
  version?: number;
  /** The name of the volume that it was given. */
  volume?: string;
  createdAt: number;
  node?: string;
  terminating: boolean;
  /** Commands can be run in it. */
  reachable: boolean;
  /** Every container runs, and none is in a crash loop. */
  steady: boolean;
  ready: boolean;
  /** When `ready` last changed. */
  readinessSince: number;
  labelledPrimary: boolean;
  inheritedKeys?: { labels: string[]; annotations: string[] };
  problem?: PodProblem;
  report?: VolumeReport;
  /** It has init containers, and they have not all ended. */
  initializing: boolean;
  member?: Member;
  probe?: ProbeResult;
}

export interface Volume {
  object: LiveObject;
  name: string;
  className?: string;
  requestedBytes: number;
  capacityBytes?: number;
  /** Storage, or something to fill it from, stands behind it. So it may hold data. */
  bound: boolean;
  /** That of the data which it has held, as its claim says. */
  systemID?: string;
  /** The most that the spec allowed when the claim last fitted it, or was grown past it by hand. */
  allowedBytes?: number;
  /** What the storage driver said when it could not grow it. */
  resizeError?: string;
  terminating: boolean;
  /** The storage behind it is gone. */
  lost: boolean;
  /** The node that it was made for. */
  node?: string;
  /** Since when it has waited to be mounted again, in order to grow. */
  remountSince?: number;
  /** Why it is being filled in place of another, until that is done. */
  rebuilding?: string;
  /** Counts the volumes that this rebuild has tried. */
  rebuildAttempt: number;
  dataID?: string;
}

export interface Instance {
  name: string;
  /** The spec asks for it. Otherwise it is only here because its volume or workload is. */
  wanted: boolean;
  group: Group;
  volume?: Volume;
  /** Kept until `volume` is proven. */
  formerVolumes: Volume[];
  workload?: Live<'StatefulSet'>;
  pod?: InstancePod;
}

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
export interface Observation extends CommonObservation {
  resource: ClusterResource;
  cluster: Cluster;
  /** Why the spec cannot be used, if no earlier one can. `cluster.spec` then has only what a deletion needs. */
  invalid?: string;
  /** The same, if `cluster.spec` is the last valid one. */
  invalidEdit?: string;
  /** Objects of an earlier cluster of this name. */
  leftovers: LiveObject[];
  instances: Instance[];
  store: Store;
  /** Unfinished ones, in their order, less the drills. */
  operations: Operation[];
  endedOperations: Operation[];
  /** Finished ones too. */
  drills: Operation[];
  backups: PostgresBackup[];
  /** Pods that are no member. */
  scratchPods: InstancePod[];
  poolerPods: InstancePod[];
  pollResults: ReadonlyMap<string, PollResult>;
  isOperatorBusy: boolean;
  platform: Platform;
  hosts?: HostsView;
}

export function publishedSecrets({ children }: Observation): Live<'Secret'>[] {
  return children.filter(
    ({ kind, metadata }) => kind === 'Secret' && metadata.annotations?.[annotations.roleName] !== undefined,
  );
}

/** What the cluster follows. A promotion still needs it, to replay the last of the archive. */
export function followed({ cluster }: Observation): Standby | undefined {
  return isStandby(cluster) || cluster.status.standby ? cluster.spec.standby : undefined;
}
