import type { Kind, Live, LiveObject } from '../../api/common/objects.ts';

export interface Platform {
  storageClasses: ReadonlyMap<string, Live<'StorageClass'>>;
  nodes: ReadonlyMap<string, Live<'Node'>>;
}

export function childOf<K extends Kind>(from: { children: LiveObject[] }, kind: K, name: string): Live<K> | undefined {
  return from.children.find((child) => child.kind === kind && child.metadata.name === name) as Live<K> | undefined;
}
