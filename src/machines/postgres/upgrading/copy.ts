import type { EnsureResource } from '../../../actors/common/ensure-resource.ts';
import type { RemoveResource } from '../../../actors/common/remove-resource.ts';
import type { CopyPrograms } from '../../../actors/postgres/upgrading/copy-programs.ts';
import { annotations } from '../../../api/common/names.ts';
import { type Manifest, referenceTo } from '../../../api/common/objects.ts';
import type { VersionedImage } from '../../../api/postgres/major-version.ts';
import { names } from '../../../api/postgres/names.ts';
import { onVersion } from '../../../api/postgres/versions.ts';
import type { Scratch } from '../../../builders/postgres/pods/scratch-pod.ts';
import { childOf } from '../../../observe/common/observation.ts';
import { type Observation, OUT_OF_REACH } from '../../../observe/postgres/observation.ts';
import type { Decision } from '../../cluster/types.ts';
import { instanceNamed } from '../../common/members.ts';
import { ensureScratchPod, scratchPodOf } from '../tasks/scratch.ts';

/** Says nothing once a pod of the new image runs on a volume that has the old image's programs. */
export function ensureBothVersions(
  observation: Observation,
  scratch: Scratch,
  claim: Manifest,
  to: VersionedImage,
): Decision<CopyPrograms | EnsureResource | RemoveResource>[] {
  const { cluster } = observation;
  const volume = childOf(observation, claim.kind, claim.metadata.name);
  if (volume?.metadata.annotations?.[annotations.programsCopied])
    return ensureScratchPod(observation, scratch, claim, onVersion(cluster, to));
  const missing = ensureScratchPod(observation, scratch, claim);
  if (missing.length > 0 || !volume) return missing;
  const instance = names.scratch(cluster.name, scratch.purpose);
  const command = { type: 'CopyPrograms', subject: scratch.of, instance, claim: referenceTo(volume) } as const;
  return [{ reason: `Copying the programs of PostgreSQL ${cluster.spec.version}`, command }];
}

/** Nothing on its host can be stopped or removed, and nothing else may wait for that. */
export function isCopyOutOfReach(observation: Observation): boolean {
  const owner = instanceNamed(observation, observation.cluster.status.upgrade?.instance);
  return [owner?.pod, scratchPodOf(observation, 'upgrade')].some((pod) => pod?.problem?.cause === OUT_OF_REACH);
}
