import { exactReferenceTo } from '../../api/objects.ts';
import type { Instance, Observation, Volume } from '../../api/observation.ts';
import { amountOf } from '../../api/quantity.ts';
import { volumeClaim } from '../../builders/volume-claim.ts';
import type { Verdict } from '../chart-types.ts';
import { ensure, type Rule, remove } from './rule.ts';

export function fitsSpec({ cluster }: Observation, volume: Volume): boolean {
  const { size, className = volume.className } = cluster.spec.storage;
  return className === volume.className && Math.ceil(amountOf(size)) === volume.requestedBytes;
}

function volumeOf(observation: Observation, { name, wanted, volume }: Instance): Verdict[] {
  const { cluster, store, platform } = observation;
  const { size, className } = cluster.spec.storage;
  if (!volume)
    return wanted
      ? ensure(observation, volumeClaim(cluster, { name, instance: name, className, bytes: amountOf(size) }))
      : [];
  if (volume.terminating) return [];
  const classIsGone = !className && !!volume.className && !platform.storageClasses.has(volume.className);
  if (!volume.bound && (classIsGone || !fitsSpec(observation, volume))) {
    return remove(volume.object, 'it never held data, and the spec asks for another', exactReferenceTo(volume.object));
  }
  // A kept volume is left untouched until its contents are known to be this cluster's.
  if (!store.gate.first && !store.gate.open) return [];
  return ensure(
    observation,
    volumeClaim(cluster, {
      name: volume.name,
      instance: name,
      className: volume.className,
      bytes: volume.requestedBytes,
    }),
  );
}

export const volumes: Rule = (observation) =>
  observation.instances.flatMap((instance) => volumeOf(observation, instance));
