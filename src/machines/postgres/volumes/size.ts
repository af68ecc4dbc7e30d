import { amountOf, describeBytes, MiB } from '../../../lib/quantity.ts';
import { MINUTE } from '../../../lib/time.ts';
import type { Instance, Observation, Volume } from '../../../observe/postgres/observation.ts';
import { leaderOf, lockHolder } from '../members/health.ts';

/** Why something cannot be done. With no `cause`, it is only not known yet whether it can. */
export interface ChangeRefusal {
  cause?: string;
  reason: string;
}

/** The least and the most that the spec allows the instance's volume to be. */
export function sizeRange({ group: { storage } }: Instance): [number, number] {
  return [Math.ceil(amountOf(storage.size)), Math.ceil(amountOf(storage.growTo ?? storage.size))];
}

export function sizeNearest(instance: Instance, bytes = 0): number {
  const [least, most] = sizeRange(instance);
  return Math.min(Math.max(least, bytes), most);
}

/** The spec used to allow more, and the volume has more. A claim that was grown by hand has more too, and keeps it. */
export function isToShrink(
  instance: Instance,
  { requestedBytes, capacityBytes = Infinity, allowedBytes = Infinity }: Volume,
): boolean {
  // A resize that never came about leaves the request above the capacity. Going back from it needs nothing.
  return sizeRange(instance)[1] < Math.min(requestedBytes, capacityBytes, allowedBytes);
}

/** Zero unless its claim was grown past what the spec allows. */
export function sizeByHand(instance: Instance): number {
  const { volume } = instance;
  const bytes = Math.min(volume?.requestedBytes ?? 0, volume?.capacityBytes ?? Infinity);
  return volume && bytes > sizeRange(instance)[1] && !isToShrink(instance, volume) ? bytes : 0;
}

/** A new volume starts as large as the primary's has grown, and as its own was grown by hand. */
export function sizeOfNewVolume(observation: Observation, instance: Instance): number {
  const holder = lockHolder(observation);
  const isAlike = holder && sizeRange(holder)[1] <= sizeRange(instance)[1];
  return Math.max(
    sizeNearest(instance, holder?.volume?.requestedBytes),
    sizeByHand(instance),
    isAlike ? sizeByHand(holder) : 0,
  );
}

/** The volume is only a directory on a larger disk, or on one that others fill, as with local-path. */
export function isOnSharedDisk({ volume, pod }: Instance): boolean {
  const { diskBytes = 0, usedBytes = 0, dataBytes = usedBytes } = pod?.probe ?? {};
  const claimed = Math.max(volume?.capacityBytes ?? Infinity, volume?.requestedBytes ?? 0);
  return diskBytes > 1.25 * claimed || usedBytes - dataBytes > diskBytes / 3;
}

/** A new volume for it would be smaller than its own, or than the one that it would be cloned from. */
export function wouldShrink(observation: Observation, instance: Instance): boolean {
  const size = sizeOfNewVolume(observation, instance);
  return [instance, lockHolder(observation)].some((each) => size < (each?.volume?.requestedBytes ?? 0));
}

export function sizeRefusal(observation: Observation, instance: Instance): ChangeRefusal | undefined {
  if (!wouldShrink(observation, instance)) return undefined;
  const probe = leaderOf(observation)?.pod?.probe;
  if (!probe?.dataBytes || observation.now - probe.at > MINUTE) return { reason: 'Measuring the data' };
  const [data, size] = [probe.dataBytes - probe.walBytes, sizeOfNewVolume(observation, instance)];
  // A fifth is for the WAL that slots may hold.
  const needed = (data + 128 * MiB) / 0.8;
  if (needed <= size) return undefined;
  const reason = `The data would not fit in ${describeBytes(size)}: it takes ${describeBytes(data)}, and needs ${describeBytes(needed)} with room for WAL`;
  return { cause: 'DataDoesNotFit', reason };
}
