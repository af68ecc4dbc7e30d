import type { EnsureResource } from '../../../actors/common/ensure-resource.ts';
import type { RemoveResource } from '../../../actors/common/remove-resource.ts';
import type { ResizePVC } from '../../../actors/common/resize-pvc.ts';
import { dataClaimOf, type Manifest } from '../../../api/common/objects.ts';
import { isCuttingOver } from '../../../api/postgres/upgrade-status.ts';
import { unusedVolumeName } from '../../../api/postgres/versions.ts';
import { type Claim, volumeClaim } from '../../../builders/common/volume-claim.ts';
import type { Volume } from '../../../observe/common/instance.ts';
import type { Instance, Observation } from '../../../observe/postgres/observation.ts';
import type { Decision } from '../../cluster/types.ts';
import { ensure } from '../../common/child-objects.ts';
import { claimOf, newClaimOf, replaceUnboundClaim } from '../../common/volumes/claims.ts';
import { resizeVolumes } from '../../common/volumes/resizing.ts';
import { lockHolder } from '../members/health.ts';
import type { Rule } from '../types.ts';
import { sizeRefusal } from './size.ts';
import { needsWALVolume } from './wal-state.ts';

export function newClaim(
  observation: Observation,
  instance: Instance,
  name: string,
  rebuild: Pick<Claim, 'rebuilding' | 'rebuildAttempt'> = {},
): Manifest {
  return volumeClaim(observation.cluster, { ...newClaimOf(instance, name, lockHolder(observation)), ...rebuild });
}

/** The claim as it is, but for these changes. */
export function sameClaim(
  { cluster }: Observation,
  instance: Instance,
  volume: Volume,
  changes: { bytes?: number; rebuilding?: undefined } = {},
): Manifest {
  const dataID = (cluster.status.restore ? undefined : cluster.status.dataID) ?? volume.dataID;
  return volumeClaim(cluster, {
    ...claimOf(instance, volume),
    systemID: volume.bound ? (cluster.status.systemID ?? volume.systemID) : undefined,
    // Data that was never replaced is known by its system identifier alone.
    dataID: dataID === cluster.status.systemID ? undefined : dataID,
    hasWALVolume: needsWALVolume(instance),
    ...changes,
  });
}

function volumeOf(observation: Observation, instance: Instance): Decision<EnsureResource | RemoveResource>[] {
  const { store } = observation;
  const { name, wanted, volume, workload } = instance;
  if (!volume) {
    const mounted = dataClaimOf(workload?.spec?.template.spec) ?? name;
    const claim = newClaim(observation, instance, unusedVolumeName(observation.cluster.status, name, mounted));
    // A claim that a running pod uses has only lost its label, which this puts back.
    if (instance.pod?.reachable) return ensure(observation, claim);
    // One that a running cluster has really lost is a matter for Rebuilding.
    const isDue = wanted && !(workload && store.gate.open) && !sizeRefusal(observation, instance);
    return isDue ? ensure(observation, claim) : [];
  }
  if (volume.terminating) return [];
  const removal = replaceUnboundClaim(observation, instance, volume);
  if (removal.length > 0) return removal;
  // A kept volume is left untouched until its contents are known to be this cluster's.
  return store.gate.first || store.gate.open ? ensure(observation, sameClaim(observation, instance, volume)) : [];
}

export const volumes: Rule<EnsureResource | RemoveResource> = (observation) => {
  const { status } = observation.cluster;
  const isSwapping = isCuttingOver(status) && status.upgrade?.stage !== 'returning';
  return isSwapping ? undefined : observation.instances.flatMap((instance) => volumeOf(observation, instance));
};

export const resize: Rule<ResizePVC> = (observation) => {
  const { gate } = observation.store;
  // A source is only tried on volumes that are known to be empty.
  if (!gate.first && !gate.open && !observation.cluster.status.source) return undefined;
  return resizeVolumes(observation, (instance, volume, bytes) => sameClaim(observation, instance, volume, { bytes }));
};
