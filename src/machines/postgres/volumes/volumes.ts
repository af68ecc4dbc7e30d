import type { EnsureResource } from '../../../actors/common/ensure-resource.ts';
import type { RemoveResource } from '../../../actors/common/remove-resource.ts';
import type { ResizePVC } from '../../../actors/common/resize-pvc.ts';
import { dataClaimOf, exactReferenceTo, type Manifest, referenceTo } from '../../../api/common/objects.ts';
import { isCuttingOver } from '../../../api/postgres/upgrade-status.ts';
import { unusedVolumeName } from '../../../api/postgres/versions.ts';
import { type Claim, volumeClaim } from '../../../builders/postgres/volume-claim.ts';
import { describeBytes, MiB } from '../../../lib/quantity.ts';
import type { Instance, Observation, Volume } from '../../../observe/postgres/observation.ts';
import type { Decision } from '../../cluster/types.ts';
import { ensure, remove } from '../../common/child-objects.ts';
import { normalEvent, stalled, transientProblem } from '../../common/decisions.ts';
import { diagnosisOf } from '../checking/diagnoses.ts';
import type { Rule } from '../types.ts';
import { isOnSharedDisk, isToShrink, sizeOfNewVolume, sizeRange, sizeRefusal } from './size.ts';

const GROW_AT = 0.7;
const GROW_BY = 1.5;

export function newClaim(
  observation: Observation,
  instance: Instance,
  name: string,
  rebuild: Pick<Claim, 'rebuilding' | 'rebuildAttempt'> = {},
): Manifest {
  const [className, bytes] = [instance.group.storage.className, sizeOfNewVolume(observation, instance)];
  const allowedBytes = sizeRange(instance)[1];
  return volumeClaim(observation.cluster, {
    name,
    instance: instance.name,
    className,
    bytes,
    allowedBytes,
    ...rebuild,
  });
}

/** The claim as it is, but for these changes. */
export function sameClaim(
  { cluster }: Observation,
  instance: Instance,
  volume: Volume,
  changes: { bytes?: number; rebuilding?: undefined } = {},
): Manifest {
  const { name, className, requestedBytes, rebuilding, rebuildAttempt } = volume;
  const dataID = (cluster.status.restore ? undefined : cluster.status.dataID) ?? volume.dataID;
  return volumeClaim(cluster, {
    name,
    instance: instance.name,
    className,
    bytes: requestedBytes,
    rebuilding,
    rebuildAttempt,
    allowedBytes: isToShrink(instance, volume) ? volume.allowedBytes : sizeRange(instance)[1],
    systemID: volume.bound ? (cluster.status.systemID ?? volume.systemID) : undefined,
    // Data that was never replaced is known by its system identifier alone.
    dataID: dataID === cluster.status.systemID ? undefined : dataID,
    ...changes,
  });
}

/** Why no resize can make the volume what the spec asks for. */
export function whyResizeCannotHelp(instance: Instance, volume: Volume): string | undefined {
  const wantedClass = instance.group.storage.className ?? volume.className;
  if (wantedClass !== volume.className) return `the spec asks for the storage class ${wantedClass}`;
  return isToShrink(instance, volume)
    ? `the spec asks for a smaller volume, of ${describeBytes(sizeRange(instance)[1])}`
    : undefined;
}

export function fullness({ pod }: Instance): number {
  return pod?.probe ? pod.probe.usedBytes / pod.probe.diskBytes : 0;
}

export function mayGrow(instance: Instance): boolean {
  return (
    !!instance.group.storage.growTo && !!instance.volume && instance.volume.requestedBytes < sizeRange(instance)[1]
  );
}

/** The size that the volume should be asked to grow to, if that is more than it has been. */
export function growthOf(instance: Instance, { requestedBytes, capacityBytes = 0 }: Volume): number | undefined {
  const [least, most] = sizeRange(instance);
  const probe = instance.pod?.probe;
  // The probe must have seen the last growth, or one full disk would be answered twice.
  const isFilling =
    fullness(instance) >= GROW_AT &&
    !!probe?.dataBytes &&
    !isOnSharedDisk(instance) &&
    capacityBytes >= requestedBytes &&
    probe.diskBytes > requestedBytes / GROW_BY;
  const grown = isFilling ? Math.min(Math.ceil((requestedBytes * GROW_BY) / MiB) * MiB, most) : 0;
  const bytes = Math.max(least, grown);
  return bytes > requestedBytes ? bytes : undefined;
}

/** A claim that got no storage from a class that the spec used to name, and now does not. */
function hasAbandonedClass(
  { platform }: Observation,
  { group, formerVolumes }: Instance,
  { className }: Volume,
): boolean {
  if (group.storage.className || !className || formerVolumes.some((former) => former.className === className))
    return false;
  const marks = platform.storageClasses.get(className)?.metadata.annotations ?? {};
  return !Object.entries(marks).some(([key, value]) => key.endsWith('/is-default-class') && value === 'true');
}

function volumeOf(observation: Observation, instance: Instance): Decision<EnsureResource | RemoveResource>[] {
  const { store } = observation;
  const { name, wanted, volume, workload } = instance;
  if (!volume) {
    const mounted = dataClaimOf(workload?.spec?.template.spec) ?? name;
    const claim = newClaim(observation, instance, unusedVolumeName(observation.cluster.status, name, mounted));
    // A claim that a running pod uses has only lost its label, which this puts back.
    if (instance.pod?.reachable) return ensure(observation, claim);
    // One that a running cluster has really lost is a matter for Rebuilding.
    const isDue = wanted && !(workload && store.gate.open) && !sizeRefusal(observation, instance);
    return isDue ? ensure(observation, claim) : [];
  }
  if (volume.terminating) return [];
  if (
    !volume.bound &&
    (hasAbandonedClass(observation, instance, volume) ||
      whyResizeCannotHelp(instance, volume) ||
      growthOf(instance, volume))
  ) {
    return remove(volume.object, 'it never held data, and the spec asks for another', exactReferenceTo(volume.object));
  }
  // A kept volume is left untouched until its contents are known to be this cluster's.
  return store.gate.first || store.gate.open ? ensure(observation, sameClaim(observation, instance, volume)) : [];
}

export const volumes: Rule<EnsureResource | RemoveResource> = (observation) => {
  const { status } = observation.cluster;
  const isSwapping = isCuttingOver(status) && status.upgrade?.stage !== 'returning';
  return isSwapping ? undefined : observation.instances.flatMap((instance) => volumeOf(observation, instance));
};

function resizeOf(observation: Observation, instance: Instance, volume: Volume): Decision<ResizePVC>[] {
  const bytes = growthOf(instance, volume);
  const { name, className = '', requestedBytes, capacityBytes = requestedBytes } = volume;
  if (!bytes) {
    const isGrowing = capacityBytes < requestedBytes && capacityBytes < sizeRange(instance)[1] && !volume.remountSince;
    if (!isGrowing) return [];
    const { warning } = diagnosisOf(observation, instance);
    const said = volume.resizeError ?? (warning?.reason.includes('ResizeFailed') ? warning.message : undefined);
    const size = describeBytes(requestedBytes);
    return [
      said
        ? transientProblem('ResizeFails', `The volume ${name} does not grow to ${size}: ${said}`)
        : { reason: `Waiting for the volume ${name} to grow to ${size}` },
    ];
  }
  if (!observation.platform.storageClasses.get(className)?.allowVolumeExpansion) {
    const ways = `go back to ${describeBytes(requestedBytes)}, or name another storage.className`;
    const refusal = `The volume ${name} cannot grow to ${describeBytes(bytes)}, since its storage class ${className} does not allow expansion: ${ways}`;
    return whyResizeCannotHelp(instance, volume) ? [] : [stalled('CannotExpand', refusal)];
  }
  const reason = `Growing the volume ${name} from ${describeBytes(requestedBytes)} to ${describeBytes(bytes)}`;
  const [manifest, target] = [sameClaim(observation, instance, volume, { bytes }), referenceTo(volume.object)];
  return [
    { reason, command: { type: 'ResizePVC', subject: name, manifest, target, events: normalEvent('Resize', reason) } },
  ];
}

/** It needs no healthy database, so a full disk can be cured. */
export const resize: Rule<ResizePVC> = (observation) => {
  const { gate } = observation.store;
  // A source is only tried on volumes that are known to be empty.
  if (!gate.first && !gate.open && !observation.cluster.status.source) return undefined;
  return observation.instances
    .flatMap((instance) =>
      instance.wanted && instance.volume?.bound && !instance.volume.terminating
        ? resizeOf(observation, instance, instance.volume)
        : [],
    )
    .sort((a, b) => Number(!!b.command) - Number(!!a.command));
};
