import { childNames, generationOf } from '../../api/common/child-names.ts';
import { annotations, labels } from '../../api/common/names.ts';
import type { Live, LiveObject } from '../../api/common/objects.ts';
import { amountOf } from '../../lib/quantity.ts';
import type { CommonInstance, Volume } from './instance.ts';
import { childOf } from './observation.ts';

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

interface Naming {
  wanted: string[];
  /** Has the instance's name, on its pod. */
  label: string;
  /** Matches any instance's name, for a claim that has lost its label. */
  pattern: string;
}

function instanceOf({ label, pattern }: Naming, { kind, metadata }: LiveObject, now: number): string | undefined {
  const { name, labels: found = {}, deletionTimestamp } = metadata;
  // A pod on a dead node never ends. Past its grace period it, and the claim that it holds, keep no instance alive.
  if (kind === 'Pod') return Date.parse(deletionTimestamp ?? '') < now ? undefined : found[label];
  if (kind === 'StatefulSet') return found[labels.clusterUID] && name;
  if (kind !== 'PersistentVolumeClaim') return undefined;
  const byName = new RegExp(`^${pattern}(?=(\\.\\d+)?$)`).exec(name)?.[0];
  return found[labels.volumeOf] ?? byName;
}

/** Those that the spec asks for, and any other that still has a volume, a workload or a pod. */
export function observeInstances<Own>(
  naming: Naming,
  children: LiveObject[],
  now: number,
  ownPartsOf: (name: string, pod?: Live<'Pod'>) => Own,
): (Omit<CommonInstance, 'group' | 'pod'> & Own)[] {
  const { wanted } = naming;
  const claims = children.filter(({ kind }) => kind === 'PersistentVolumeClaim');
  const present = children
    .filter((child) => !(claims.includes(child) && child.metadata.deletionTimestamp))
    .flatMap((child) => instanceOf(naming, child, now) ?? []);
  return [...new Set([...wanted, ...present.sort()])].map((name) => {
    const [volume, ...formerVolumes] = claims
      .filter((claim) => instanceOf(naming, claim, now) === name)
      .map(observeVolume)
      .sort((a, b) => Number(a.terminating) - Number(b.terminating) || generationOf(b.name) - generationOf(a.name));
    const pod = childOf({ children }, 'Pod', childNames.pod(name));
    return {
      name,
      wanted: wanted.includes(name),
      volume,
      formerVolumes,
      workload: childOf({ children }, 'StatefulSet', name),
      ...ownPartsOf(name, pod),
    };
  });
}
