import { describeBytes, MiB } from '../../../lib/quantity.ts';
import { MINUTE } from '../../../lib/time.ts';
import type { Instance, Observation } from '../../../observe/postgres/observation.ts';
import type { ChangeRefusal } from '../../common/members.ts';
import { sizeBeside } from '../../common/volumes/size.ts';
import { leaderOf, lockHolder } from '../members/health.ts';

export const sizeOfNewVolume = (observation: Observation, instance: Instance): number =>
  sizeBeside(lockHolder(observation), instance);

/** A new volume for it would be smaller than its own, or than the one that it would be cloned from. */
export function wouldShrink(observation: Observation, instance: Instance): boolean {
  const size = sizeOfNewVolume(observation, instance);
  return [instance, lockHolder(observation)].some((each) => size < (each?.volume?.requestedBytes ?? 0));
}

export function sizeRefusal(observation: Observation, instance: Instance): ChangeRefusal | undefined {
  if (!wouldShrink(observation, instance)) return undefined;
  const probe = leaderOf(observation)?.pod?.probe;
  if (!probe?.dataBytes || observation.now - probe.at > MINUTE) return { reason: 'Measuring the data' };
  const [data, size] = [probe.dataBytes - (probe.walDisk ? 0 : probe.walBytes), sizeOfNewVolume(observation, instance)];
  // A fifth is for the WAL that slots may hold.
  const needed = (data + 128 * MiB) / 0.8;
  if (needed <= size) return undefined;
  const reason = `The data would not fit in ${describeBytes(size)}: it takes ${describeBytes(data)}, and needs ${describeBytes(needed)} with room for WAL`;
  return { cause: 'DataDoesNotFit', reason };
}
