import { amountOf, describeBytes, MiB } from '../../../lib/quantity.ts';
import { MINUTE } from '../../../lib/time.ts';
import type { Instance, Observation } from '../../../observe/postgres/observation.ts';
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

/** A new volume starts as large as the primary's has grown. */
export function sizeOfNewVolume(observation: Observation, instance: Instance): number {
  return sizeNearest(instance, lockHolder(observation)?.volume?.requestedBytes);
}

/** A new volume for it would be smaller than its own, or than the one that it would be cloned from. */
export function wouldShrink(observation: Observation, instance: Instance): boolean {
  const size = sizeOfNewVolume(observation, instance);
  return [instance, lockHolder(observation)].some((each) => size < (each?.volume?.requestedBytes ?? 0));
}

export function sizeRefusal(observation: Observation, instance: Instance): ChangeRefusal | undefined {
  if (!wouldShrink(observation, instance)) return undefined;
  const probe = leaderOf(observation)?.pod?.probe;
  if (!probe || observation.now - probe.at > MINUTE) return { reason: 'Measuring the data' };
  const [data, size] = [probe.usedBytes - probe.walBytes, sizeOfNewVolume(observation, instance)];
  // A fifth is for the WAL that slots may hold.
  const needed = (data + 128 * MiB) / 0.8;
  if (needed <= size) return undefined;
  const reason = `The data would not fit in ${describeBytes(size)}: it takes ${describeBytes(data)}, and needs ${describeBytes(needed)} with room for WAL`;
  return { cause: 'DataDoesNotFit', reason };
}
