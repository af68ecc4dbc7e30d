import type { EnsureService } from '../../actors/common/ensure-service.ts';
import type { RemoveResource } from '../../actors/common/remove-resource.ts';
import { annotations } from '../../api/common/names.ts';
import type { Manifest } from '../../api/common/objects.ts';
import { childOf, type CommonObservation } from '../../observe/common/observation.ts';
import type { Decision } from '../cluster/types.ts';
import { ensureService, prune } from './child-objects.ts';

export function keepServices(
  observation: CommonObservation,
  wanted: Manifest[],
): Decision<EnsureService | RemoveResource>[] {
  // Removals come first, since they may free a node port.
  return [
    ...prune(observation, 'Service', wanted),
    ...wanted.flatMap((manifest) => ensureService(observation, manifest)),
  ];
}

/** In a pause: repairs Services, but applies no edit to them, and gives a cluster that never started none. */
export function repairServices(
  observation: CommonObservation,
  wanted: Manifest[],
  standard: Manifest[],
): Decision<EnsureService>[] {
  const isRepair = ({ metadata }: Manifest): boolean => {
    const live = childOf(observation, 'Service', metadata.name)?.metadata;
    if (!live) return standard.some((each) => each.metadata.name === metadata.name);
    return live.annotations?.[annotations.appliedHash] === metadata.annotations?.[annotations.appliedHash];
  };
  const repairs = observation.cluster.status.dataID ? wanted.filter(isRepair) : [];
  return repairs.flatMap((manifest) => ensureService(observation, manifest));
}
