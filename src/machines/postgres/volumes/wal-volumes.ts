import type { EnsureResource } from '../../../actors/common/ensure-resource.ts';
import type { RemoveResource } from '../../../actors/common/remove-resource.ts';
import type { ResizePVC } from '../../../actors/common/resize-pvc.ts';
import type { RemoveWALVolume } from '../../../actors/postgres/members/remove-wal-volume.ts';
import { labels } from '../../../api/common/names.ts';
import { exactReferenceTo, type Manifest, referenceTo } from '../../../api/common/objects.ts';
import { names } from '../../../api/postgres/names.ts';
import { type Claim, volumeClaim } from '../../../builders/common/volume-claim.ts';
import { childOf } from '../../../observe/common/observation.ts';
import { type Instance, type Observation, runsFirstImage } from '../../../observe/postgres/observation.ts';
import type { ReportedProblem } from '../../cluster/progress.ts';
import type { Decision } from '../../cluster/types.ts';
import { ensure, remove } from '../../common/child-objects.ts';
import { instanceNamed } from '../../common/members.ts';
import { claimOf, newClaimOf, replaceUnboundClaim } from '../../common/volumes/claims.ts';
import { resizeVolumes } from '../../common/volumes/resizing.ts';
import { sizeNearest } from '../../common/volumes/size.ts';
import { lockHolder, primaryOf } from '../members/health.ts';
import type { Rule } from '../types.ts';
import { isWALVolumeDue, needsWALVolume, primaryWALBytes, walVolumeRefusal, withWALAsVolume } from './wal-state.ts';

const walClaim = ({ cluster }: Observation, claim: Claim, instance?: Instance): Manifest =>
  volumeClaim(cluster, { ...claim, walOf: instance?.volume?.name });

/** With `growTo`, it starts large enough for the WAL that the primary has. */
export function newWALClaim(observation: Observation, instance: Instance): Claim {
  const [holder, wal] = [lockHolder(observation), withWALAsVolume(observation, instance)];
  const claim = newClaimOf(
    wal,
    names.walVolume(instance.volume?.name ?? ''),
    holder && withWALAsVolume(observation, holder),
  );
  const roomy = sizeNearest(wal, 2 * primaryWALBytes(observation));
  return { ...claim, bytes: Math.max(claim.bytes, roomy) };
}

function walVolumeOf(observation: Observation, instance: Instance): Decision<EnsureResource | RemoveResource>[] {
  const [{ cluster, store }, { walVolume, pod }] = [observation, instance];
  if (!walVolume) {
    // A claim that a running pod uses has only lost its label, which this puts back.
    const isDue = isWALVolumeDue(observation, instance) || (needsWALVolume(instance) && pod?.reachable);
    return isDue ? ensure(observation, walClaim(observation, newWALClaim(observation, instance), instance)) : [];
  }
  if (walVolume.terminating) return [];
  if (!cluster.spec.walStorage && !needsWALVolume(instance))
    return remove(
      walVolume.object,
      'it never held WAL, and the spec asks for none',
      exactReferenceTo(walVolume.object),
    );
  const wal = withWALAsVolume(observation, instance);
  const removal = replaceUnboundClaim(observation, wal, walVolume);
  if (removal.length > 0 || !(store.gate.first ?? store.gate.open)) return removal;
  return ensure(observation, walClaim(observation, claimOf(wal, walVolume), instance));
}

/** The primary's comes last, or it would hand over to a replica that has yet to restart for its own. */
export const walVolumes: Rule<EnsureResource | RemoveResource> = (observation) =>
  observation.instances
    .toSorted((a, b) => Number(a === lockHolder(observation)) - Number(b === lockHolder(observation)))
    .filter((instance) => observation.cluster.spec.walStorage ?? instance.walVolume ?? needsWALVolume(instance))
    .flatMap((instance) => walVolumeOf(observation, instance));

export const removeOrphanedWAL: Rule<RemoveWALVolume> = (observation) =>
  observation.children.flatMap((object): Decision<RemoveWALVolume>[] => {
    const { name, labels: found, deletionTimestamp } = object.metadata;
    const dataClaim = found?.[labels.walOf];
    if (!dataClaim || deletionTimestamp || !primaryOf(observation)) return [];
    if (childOf(observation, 'PersistentVolumeClaim', dataClaim)) return [];
    return [
      {
        reason: `Removing the WAL volume ${name}, since ${dataClaim} has gone`,
        command: { type: 'RemoveWALVolume', subject: name, target: referenceTo(object), dataClaim },
      },
    ];
  });

export const resizeWAL: Rule<ResizePVC> = (observation) => {
  const { cluster, store, instances } = observation;
  if (!cluster.spec.walStorage || !(store.gate.first ?? store.gate.open)) return undefined;
  return resizeVolumes(
    { ...observation, instances: instances.map((instance) => withWALAsVolume(observation, instance)) },
    (wal, volume, bytes) =>
      walClaim(observation, { ...claimOf(wal, volume), bytes }, instanceNamed(observation, wal.name)),
  );
};

/** It keeps the cluster from being Ready, and holds up nothing. */
export function walVolumeProblem(observation: Observation): ReportedProblem | undefined {
  const [refusal] = observation.instances
    .filter((instance) => !instance.walVolume || runsFirstImage(instance))
    .flatMap((instance) => walVolumeRefusal(observation, instance) ?? []);
  return refusal && { ...refusal, stalled: true };
}
