import type { RemoveResource } from '../../../actors/common/remove-resource.ts';
import { exactReferenceTo } from '../../../api/common/objects.ts';
import type { Claim } from '../../../builders/common/volume-claim.ts';
import type { CommonInstance, Volume } from '../../../observe/common/instance.ts';
import type { CommonObservation } from '../../../observe/common/observation.ts';
import type { Decision } from '../../cluster/types.ts';
import { remove } from '../child-objects.ts';
import type { ChangeRefusal } from '../members.ts';
import { growthOf, isToShrink, sizeBeside, sizeRange, whyResizeCannotHelp } from './size.ts';

/** A claim that got no storage from a class that the spec used to name, and now does not. */
function hasAbandonedClass(
  { platform }: CommonObservation,
  { group, formerVolumes }: CommonInstance,
  { className }: Volume,
): boolean {
  if (group.storage?.className || !className || formerVolumes.some((former) => former.className === className))
    return false;
  const marks = platform.storageClasses.get(className)?.metadata.annotations ?? {};
  return !Object.entries(marks).some(([key, value]) => key.endsWith('/is-default-class') && value === 'true');
}

/** Removes a claim that never got storage, if the spec now asks for another. */
export function replaceUnboundClaim(
  observation: CommonObservation,
  instance: CommonInstance,
  volume: Volume,
): Decision<RemoveResource>[] {
  const isOutdated =
    hasAbandonedClass(observation, instance, volume) ||
    whyResizeCannotHelp(instance, volume) ||
    growthOf(instance, volume);
  return !volume.bound && isOutdated
    ? remove(volume.object, 'it never held data, and the spec asks for another', exactReferenceTo(volume.object))
    : [];
}

/** The claim as it is. */
export function claimOf(instance: CommonInstance, volume: Volume): Claim {
  const { name, className, requestedBytes: bytes, rebuilding, rebuildAttempt } = volume;
  const allowedBytes = isToShrink(instance, volume) ? volume.allowedBytes : sizeRange(instance)[1];
  return { name, instance: instance.name, className, bytes, rebuilding, rebuildAttempt, allowedBytes };
}

export function newClaimOf(instance: CommonInstance, name: string, primary?: CommonInstance): Claim {
  const [className, bytes] = [instance.group.storage?.className, sizeBeside(primary, instance)];
  return { name, instance: instance.name, className, bytes, allowedBytes: sizeRange(instance)[1] };
}

export function storageClassRefusal(
  { platform }: CommonObservation,
  { name, group, volume }: CommonInstance,
): ChangeRefusal | undefined {
  const className = group.storage?.className;
  return className && className !== volume?.className && !platform.storageClasses.has(className)
    ? {
        cause: 'NoStorageClass',
        reason: `${name} keeps its volume, since the storage class ${className} does not exist`,
      }
    : undefined;
}
