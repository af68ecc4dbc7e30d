import type { Kind, Live, LiveObject } from '../../api/common/objects.ts';
import type { Pause } from '../../api/common/pause.ts';

/** A wait with a time limit. Status has it, so that it outlasts the operator. */
export interface Deadline {
  name: string;
  since: string;
}

/** What is observed of a cluster of any database. */
export interface CommonObservation {
  now: number;
  /** False while a watch is broken. The rest is then the last that was known, and nothing may be concluded from it. */
  current: boolean;
  resource: LiveObject;
  cluster: { name: string; namespace: string; uid: string };
  children: LiveObject[];
  pause?: Pause;
  deadline?: Deadline;
}

export interface Platform {
  storageClasses: ReadonlyMap<string, Live<'StorageClass'>>;
  nodes: ReadonlyMap<string, Live<'Node'>>;
  persistentVolumes: ReadonlyMap<string, Live<'PersistentVolume'>>;
}

export function childOf<K extends Kind>(from: { children: LiveObject[] }, kind: K, name: string): Live<K> | undefined {
  return from.children.find((child) => child.kind === kind && child.metadata.name === name) as Live<K> | undefined;
}
