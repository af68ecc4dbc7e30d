import type { CommonGroup } from '../../api/common/cluster.ts';
import type { Live, LiveObject } from '../../api/common/objects.ts';

export interface PodProblem {
  cause: string;
  message: string;
  since: number;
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

export interface DiskUse {
  diskBytes: number;
  usedBytes: number;
  /** What the volume's own files take. `usedBytes` is that of the file system, which may be the node's. */
  dataBytes?: number;
}

/** A running, or starting, copy of an instance. */
export interface CommonPod {
  object: LiveObject;
  templateHash?: string;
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
  /** It has init containers, and they have not all ended. */
  initializing: boolean;
  probe?: DiskUse;
}

export interface CommonInstance {
  name: string;
  /** The spec asks for it. Otherwise it is only here because its volume or workload is. */
  wanted: boolean;
  /** Its server is to stay stopped, and its pod and volumes as they are. */
  fenced?: boolean;
  group: CommonGroup;
  volume?: Volume;
  /** Kept until `volume` is proven. */
  formerVolumes: Volume[];
  workload?: Live<'StatefulSet'>;
  pod?: CommonPod;
}
