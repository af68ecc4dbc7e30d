import type { CommonCluster, CommonResource } from '../../api/common/cluster.ts';
import { annotations } from '../../api/common/names.ts';
import type { Kind, Live, LiveObject } from '../../api/common/objects.ts';
import type { CommonOperation } from '../../api/common/operation.ts';
import type { Pause } from '../../api/common/pause.ts';
import type { CommonInstance, CommonPod } from './instance.ts';
import type { CommonPollResult } from './poll-result.ts';

/** A wait with a time limit. Status has it, so that it outlasts the operator. */
export interface Deadline {
  name: string;
  since: string;
}

/** What is observed of a cluster of any database. */
export interface CommonObservation<I extends CommonInstance = CommonInstance> {
  now: number;
  /** False while a watch is broken. The rest is then the last that was known, and nothing may be concluded from it. */
  current: boolean;
  resource: CommonResource;
  cluster: CommonCluster;
  /** Why the spec cannot be used, if no earlier one can. `cluster.spec` then has only what a deletion needs. */
  invalid?: string;
  /** The same, if `cluster.spec` is the last valid one. */
  invalidEdit?: string;
  children: LiveObject[];
  /** Objects of an earlier cluster of this name. */
  leftovers: LiveObject[];
  instances: I[];
  /** Unfinished ones, in their order, less the drills. */
  operations: CommonOperation[];
  endedOperations: CommonOperation[];
  /** Pods that are no member. */
  scratchPods: CommonPod[];
  pollResults: ReadonlyMap<string, CommonPollResult>;
  /** The earliest that a rule has noted. A settled cluster is not observed before it. */
  nextDeadline: { at: number };
  platform: Platform;
  pause?: Pause;
  deadline?: Deadline;
}

export interface Platform {
  storageClasses: ReadonlyMap<string, Live<'StorageClass'>>;
  nodes: ReadonlyMap<string, Live<'Node'>>;
  persistentVolumes: ReadonlyMap<string, Live<'PersistentVolume'>>;
}

/** For whatever may fall due while the cluster is settled. */
export function noteDeadline({ now, nextDeadline }: CommonObservation, time: number): void {
  if (time > now) nextDeadline.at = Math.min(nextDeadline.at, time);
}

export function hasCome(observation: CommonObservation, time: number): boolean {
  noteDeadline(observation, time);
  return time <= observation.now;
}

export function childOf<K extends Kind>(from: { children: LiveObject[] }, kind: K, name: string): Live<K> | undefined {
  return from.children.find((child) => child.kind === kind && child.metadata.name === name) as Live<K> | undefined;
}

export function publishedSecrets({ children }: CommonObservation): Live<'Secret'>[] {
  return children.filter(
    ({ kind, metadata }) => kind === 'Secret' && metadata.annotations?.[annotations.roleName] !== undefined,
  );
}
