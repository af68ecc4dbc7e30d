import type { StatusProblem } from '../../api/common/cluster-status.ts';
import type { LiveObject, Manifest } from '../../api/common/objects.ts';
import { MiB } from '../../lib/quantity.ts';

/** One of Howdah's containers. */
export interface Container {
  id: string;
  /** `etcd`, `vip`, or the name of the pod that it stands for. */
  name: string;
  clusterUID: string;
  incarnation: string;
  image: string;
  /** Of the options that it was made with. */
  hash: string;
  state: string;
  createdAt: number;
  startedAt: number;
  restarts: number;
  /** Why it ended, if it does not run. */
  lastWords?: string;
  /** It was told to stop, and is then to be removed. */
  stopping: boolean;
  isBeingStopped: boolean;
  pod?: Manifest;
  /** What it found on its volume, while it waits at the gate. */
  volumeReport?: string;
}

/** What one run of the facts script found on a host. */
export interface HostFacts {
  /** How far its clock is ahead of the operator's. */
  skewMs: number;
  diskBytes: number;
  freeBytes: number;
  listening: number[];
  /** Those on its own interfaces. */
  addresses: string[];
  /** What is in `dataPath`. */
  entries: string[];
  owner?: { namespace: string; name: string; uid: string };
  /** Why Docker does not answer. Its containers are then unknown. */
  dockerProblem?: string;
  containers: Container[];
  /** Workloads and claims, as they were applied. One that was edited by hand is left out. */
  records: LiveObject[];
  volumes: string[];
  /** Path to SHA-256. */
  files: Record<string, string>;
  hasEtcdData: boolean;
  /** Why the last image could not be pulled. */
  pullProblem?: { image: string; message: string };
}

export const isFull = ({ freeBytes }: HostFacts): boolean => freeBytes < 32 * MiB;

export const isBehindNAT = (address: string, { addresses }: HostFacts): boolean =>
  addresses.length > 0 && !addresses.includes(address);

export const MOST_SKEW_SECONDS = 5;
export const isSkewed = ({ skewMs }: HostFacts): boolean => Math.abs(skewMs) > MOST_SKEW_SECONDS * 1000;

export interface HostReport {
  address: string;
  /** Only while it is current. */
  facts?: HostFacts;
  /** Why there is none. With neither, the host has yet to be tried. */
  problem?: StatusProblem;
  /** Since when it has been as it is: silent, without Docker, full, with a wrong clock, or well. */
  since: number;
}

export interface EtcdMember {
  id: string;
  address: string;
  started: boolean;
  learner: boolean;
}

export interface EtcdState {
  /** The address of the host that it was read on. */
  via: string;
  at: number;
  keys: Record<string, string>;
  members: EtcdMember[];
}

/** What the host runtime's own rules go by. No other rule reads it. */
export interface HostsView {
  reports: HostReport[];
  /** Only while it is current. */
  etcd?: EtcdState;
  /** Since when it has not been. */
  etcdLostAt?: number;
}

/** A container as `docker run` is told of it. */
export interface ContainerSpec {
  name: string;
  image: string;
  options: string[];
  command: string[];
  /** They only count at its first start, so a change of them is no reason to replace it. */
  firstOptions?: string[];
  /** Made empty for it, or with `keep`, made if they are missing. `mark` is an empty file in it. */
  directories?: { path: string; keep?: boolean; mark?: string }[];
}

export type EtcdChange =
  { verb: 'add'; address: string } | { verb: 'promote' | 'remove'; id: string } | { verb: 'admit'; members: string };
