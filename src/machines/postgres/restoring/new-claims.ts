import type { EnsureResource } from '../../../actors/common/ensure-resource.ts';
import type { Live } from '../../../api/common/objects.ts';
import { names } from '../../../api/postgres/names.ts';
import { volumeClaim } from '../../../builders/common/volume-claim.ts';
import { amountOf } from '../../../lib/quantity.ts';
import { childOf } from '../../../observe/common/observation.ts';
import type { Observation } from '../../../observe/postgres/observation.ts';
import type { Decision } from '../../cluster/types.ts';
import { ensure } from '../../common/child-objects.ts';
import { instanceNamed } from '../../common/members.ts';
import { sizeByHand, sizeNearest, sizeRange } from '../../common/volumes/size.ts';

// A restore in place and an upgrade both fill one scratch volume, and then give every instance a new one.

interface Filled {
  instance: string;
  generation: number;
}

function filledClaim(observation: Observation, filled: Filled): Live<'PersistentVolumeClaim'> | undefined {
  return childOf(observation, 'PersistentVolumeClaim', names.volume(filled.instance, filled.generation));
}

const bytesOf = (claim?: Live<'PersistentVolumeClaim'>): number =>
  amountOf(claim?.spec?.resources?.requests?.storage ?? 0);

/** An upgrade's data gets its ID only once it serves. */
const dataIDOf = ({ cluster: { status } }: Observation): string | undefined =>
  status.restore ? status.dataID : undefined;

/** The claim that was filled becomes its instance's. */
export function adoptClaim(observation: Observation, filled: Filled): Decision<EnsureResource>[] {
  const [claim, owner] = [filledClaim(observation, filled), instanceNamed(observation, filled.instance)];
  if (!claim || owner?.volume?.name === claim.metadata.name) return [];
  const manifest = volumeClaim(observation.cluster, {
    name: claim.metadata.name,
    instance: filled.instance,
    className: claim.spec?.storageClassName,
    bytes: bytesOf(claim),
    allowedBytes: owner && sizeRange(owner)[1],
    dataID: dataIDOf(observation),
  });
  return ensure(observation, manifest);
}

/** That, and then every other instance gets an empty one. */
export function newClaims(observation: Observation, filled: Filled): Decision<EnsureResource>[] {
  const adopting = adoptClaim(observation, filled);
  if (adopting.length > 0) return adopting;
  return observation.instances.flatMap((instance) => {
    const name = names.volume(instance.name, filled.generation);
    if (childOf(observation, 'PersistentVolumeClaim', name)) return [];
    const manifest = volumeClaim(observation.cluster, {
      name,
      instance: instance.name,
      className: instance.group.storage.className,
      bytes: Math.max(sizeNearest(instance, bytesOf(filledClaim(observation, filled))), sizeByHand(instance)),
      allowedBytes: sizeRange(instance)[1],
      dataID: dataIDOf(observation),
    });
    return ensure(observation, manifest);
  });
}
