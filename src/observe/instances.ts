import type { Cluster } from '../api/cluster.ts';
import { labels, names } from '../api/names.ts';
import type { Live, LiveObject } from '../api/objects.ts';
import { childOf, type Instance, type Volume } from '../api/observation.ts';
import { amountOf } from '../api/quantity.ts';
import { observeProcess } from './process.ts';

function observeVolume(claim: Live<'PersistentVolumeClaim'>): Volume {
  const capacity = claim.status?.capacity?.storage;
  return {
    object: claim,
    name: claim.metadata.name,
    className: claim.spec?.storageClassName,
    requestedBytes: amountOf(claim.spec?.resources?.requests?.storage ?? 0),
    capacityBytes: capacity ? amountOf(capacity) : undefined,
    bound: !!claim.spec?.volumeName,
    terminating: !!claim.metadata.deletionTimestamp,
  };
}

function instanceOf({ kind, metadata }: LiveObject): string | undefined {
  if (kind === 'PersistentVolumeClaim') return metadata.labels?.[labels.volumeOf];
  if (kind === 'Pod') return metadata.labels?.[labels.instance];
  return kind === 'StatefulSet' && metadata.labels?.[labels.clusterUID] ? metadata.name : undefined;
}

/** Those that the spec asks for, and any other that still has a volume, a workload or a pod. */
export function observeInstances(cluster: Cluster, children: LiveObject[], now: number): Instance[] {
  const wanted = Array.from({ length: cluster.spec.instances }, (_, index) => names.instance(cluster.name, index + 1));
  const present = children.map(instanceOf).filter((name) => name !== undefined);
  return [...new Set([...wanted, ...present.sort()])].map((name) => {
    const claim =
      children.find((child) => child.kind === 'PersistentVolumeClaim' && instanceOf(child) === name) ??
      childOf({ children }, 'PersistentVolumeClaim', name);
    const pod = childOf({ children }, 'Pod', names.pod(name));
    return {
      name,
      wanted: wanted.includes(name),
      volume: claim && observeVolume(claim),
      workload: childOf({ children }, 'StatefulSet', name),
      process: pod && observeProcess(pod, now),
    };
  });
}
