import { annotations, labels } from '../../api/common/names.ts';
import type { Live, LiveObject } from '../../api/common/objects.ts';
import type { Cluster } from '../../api/postgres/cluster.ts';
import { groupOf, wantedInstances } from '../../api/postgres/groups.ts';
import { generationOf, names } from '../../api/postgres/names.ts';
import { amountOf } from '../../lib/quantity.ts';
import { childOf } from '../common/observation.ts';
import type { Instance, Volume } from './observation.ts';
import { observePod } from './pod.ts';
import type { ProbeResult } from './probe.ts';

export function observeVolume(claim: Live<'PersistentVolumeClaim'>): Volume {
  const { metadata, spec = {}, status = {} } = claim;
  const capacity = status.capacity?.storage;
  const marks = metadata.annotations ?? {};
  const systemID = marks[annotations.systemID];
  const remount = status.conditions?.find(
    ({ type, status }) => type === 'FileSystemResizePending' && status === 'True',
  );
  return {
    object: claim,
    name: metadata.name,
    className: spec.storageClassName,
    requestedBytes: amountOf(spec.resources?.requests?.storage ?? 0),
    capacityBytes: capacity ? amountOf(capacity) : undefined,
    // A data mover binds the claim, by its selector, once it has filled a volume.
    bound: !!(spec.volumeName ?? spec.dataSource ?? spec.dataSourceRef ?? spec.selector ?? systemID),
    systemID,
    allowedBytes: Number(marks[annotations.allowedBytes]) || undefined,
    resizeError: status.conditions?.find(({ type, status }) => type.endsWith('ResizeError') && status === 'True')
      ?.message,
    rebuildAttempt: Number(marks[annotations.rebuildAttempt]) || 1,
    terminating: !!metadata.deletionTimestamp,
    lost: status.phase === 'Lost',
    node: marks['volume.kubernetes.io/selected-node'],
    remountSince: remount && Date.parse(remount.lastTransitionTime ?? ''),
    rebuilding: marks[annotations.rebuilding],
    dataID: marks[annotations.dataID],
  };
}

function instanceOf(cluster: Cluster, { kind, metadata }: LiveObject, now: number): string | undefined {
  const { name, labels: found = {}, deletionTimestamp } = metadata;
  // A pod on a dead node never ends. Past its grace period it, and the claim that it holds, keep no instance alive.
  if (kind === 'Pod') return Date.parse(deletionTimestamp ?? '') < now ? undefined : found[labels.instance];
  if (kind === 'StatefulSet') return found[labels.clusterUID] && name;
  if (kind !== 'PersistentVolumeClaim') return undefined;
  const byName = new RegExp(`^${cluster.name}-(.+-r)?\\d+(?=(\\.\\d+)?$)`).exec(name)?.[0];
  return found[labels.volumeOf] ?? byName;
}

/** Those that the spec asks for, and any other that still has a volume, a workload or a pod. */
export function observeInstances(
  cluster: Cluster,
  children: LiveObject[],
  probes: ReadonlyMap<string, ProbeResult>,
  now: number,
): Instance[] {
  const wanted = wantedInstances(cluster);
  const claims = children.filter(({ kind }) => kind === 'PersistentVolumeClaim');
  const present = children
    .filter((child) => !(claims.includes(child) && child.metadata.deletionTimestamp))
    .flatMap((child) => instanceOf(cluster, child, now) ?? []);
  return [...new Set([...wanted, ...present.sort()])].map((name) => {
    const [volume, ...formerVolumes] = claims
      .filter((claim) => instanceOf(cluster, claim, now) === name)
      .map(observeVolume)
      .sort((a, b) => Number(a.terminating) - Number(b.terminating) || generationOf(b.name) - generationOf(a.name));
    const pod = childOf({ children }, 'Pod', names.pod(name));
    return {
      name,
      wanted: wanted.includes(name),
      group: groupOf(cluster, name),
      volume,
      formerVolumes,
      workload: childOf({ children }, 'StatefulSet', name),
      pod: pod && observePod(pod, now, probes.get(name)),
    };
  });
}
