import { annotations } from '../../api/common/names.ts';
import type { LiveObject } from '../../api/common/objects.ts';
import { type Observation, runsFirstImage } from './observation.ts';

/** What the annotation lists: names of instances, or `*`. */
export const fenceOf = ({ metadata }: LiveObject): string[] =>
  metadata.annotations?.[annotations.fence]?.match(/[^\s,]+/g) ?? [];

/** Those that the gate is to hold. A primary joins them once it has stepped down, or has nobody to step down for. */
export function heldAtGate({ instances, store, now }: Observation): string[] {
  const hasSuccessor = instances.some(({ fenced, group, wanted }) => wanted && !fenced && group.name === undefined);
  const mustStepDown = (name: string): boolean =>
    hasSuccessor && name === store.leader && store.leaseExpires > now && !store.gate.fenced?.includes(name);
  return instances
    .filter((instance) => instance.fenced && !runsFirstImage(instance) && !mustStepDown(instance.name))
    .map(({ name }) => name);
}
