import { childNames } from '../api/common/child-names.ts';
import type { CommonResource } from '../api/common/cluster.ts';

export const instancesOf = ({ status }: CommonResource): string[] => (status?.instances ?? []).map(({ name }) => name);

/** A pod's name stands for its instance. Any other name is given back as it is. */
export function instanceFor(resource: CommonResource, named: string): string {
  const known = instancesOf(resource);
  return known.includes(named) ? named : (known.find((name) => childNames.pod(name) === named) ?? named);
}

/** The one that is named, or else the primary. */
export function chosenInstance(resource: CommonResource, named?: string): string {
  const [{ name }, { primary, step = 'the operator has not seen it yet' } = {}] = [resource.metadata, resource.status];
  const chosen = named === undefined ? primary : instanceFor(resource, named);
  if (!chosen) throw new Error(`${name} has no primary: ${step}. --instance names another to connect to`);
  const known = instancesOf(resource);
  if (!known.includes(chosen))
    throw new Error(`${name} has no instance ${chosen}. It has ${known.join(', ') || 'none'}`);
  return chosen;
}
