import { amountOf, describeBytes, MiB } from '../../../lib/quantity.ts';
import type { CommonInstance, Volume } from '../../../observe/common/instance.ts';

/** The least and the most that the spec allows the instance's volume to be. */
export function sizeRange({ group }: CommonInstance): [number, number] {
  const { size = 0, growTo = size } = group.storage ?? {};
  return [Math.ceil(amountOf(size)), Math.ceil(amountOf(growTo))];
}

export function sizeNearest(instance: CommonInstance, bytes = 0): number {
  const [least, most] = sizeRange(instance);
  return Math.min(Math.max(least, bytes), most);
}

/** The spec used to allow more, and the volume has more. A claim that was grown by hand has more too, and keeps it. */
export function isToShrink(
  instance: CommonInstance,
  { requestedBytes, capacityBytes = Infinity, allowedBytes = Infinity }: Volume,
): boolean {
  // A resize that never came about leaves the request above the capacity. Going back from it needs nothing.
  return sizeRange(instance)[1] < Math.min(requestedBytes, capacityBytes, allowedBytes);
}

/** Zero unless its claim was grown past what the spec allows. */
export function sizeByHand(instance: CommonInstance): number {
  const { volume } = instance;
  const bytes = Math.min(volume?.requestedBytes ?? 0, volume?.capacityBytes ?? Infinity);
  return volume && bytes > sizeRange(instance)[1] && !isToShrink(instance, volume) ? bytes : 0;
}

/** The volume is only a directory on a larger disk, or on one that others fill, as with local-path. */
export function isOnSharedDisk({ volume, pod }: CommonInstance): boolean {
  const { diskBytes = 0, usedBytes = 0, dataBytes = usedBytes } = pod?.probe ?? {};
  const claimed = Math.max(volume?.capacityBytes ?? Infinity, volume?.requestedBytes ?? 0);
  return diskBytes > 1.25 * claimed || usedBytes - dataBytes > diskBytes / 3;
}

/** A new volume starts as large as the primary's has grown, and as its own was grown by hand. */
export function sizeBeside(primary: CommonInstance | undefined, instance: CommonInstance): number {
  const isAlike = primary && sizeRange(primary)[1] <= sizeRange(instance)[1];
  return Math.max(
    sizeNearest(instance, primary?.volume?.requestedBytes),
    sizeByHand(instance),
    isAlike ? sizeByHand(primary) : 0,
  );
}

export const GROW_AT = 0.7;

const GROW_BY = 1.5;

/** Why no resize can make the volume what the spec asks for. */
export function whyResizeCannotHelp(instance: CommonInstance, volume: Volume): string | undefined {
  const wantedClass = instance.group.storage?.className ?? volume.className;
  if (wantedClass !== volume.className) return `the spec asks for the storage class ${wantedClass}`;
  return isToShrink(instance, volume)
    ? `the spec asks for a smaller volume, of ${describeBytes(sizeRange(instance)[1])}`
    : undefined;
}

export function fullness({ pod }: CommonInstance): number {
  return pod?.probe ? pod.probe.usedBytes / pod.probe.diskBytes : 0;
}

export function mayGrow(instance: CommonInstance): boolean {
  return (
    !!instance.group.storage?.growTo && !!instance.volume && instance.volume.requestedBytes < sizeRange(instance)[1]
  );
}

/** The size that the volume should be asked to grow to, if that is more than it has been. */
export function growthOf(instance: CommonInstance, { requestedBytes, capacityBytes = 0 }: Volume): number | undefined {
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
