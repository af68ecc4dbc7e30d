import type { EnsureResource } from '../../../actors/common/ensure-resource.ts';
import type { RemoveResource } from '../../../actors/common/remove-resource.ts';
import { generationOf } from '../../../api/common/child-names.ts';
import { annotations, labels } from '../../../api/common/names.ts';
import type { Live, LiveObject, Manifest } from '../../../api/common/objects.ts';
import type { Cluster } from '../../../api/postgres/cluster.ts';
import { names, type ScratchPurpose } from '../../../api/postgres/names.ts';
import { volumeClaim } from '../../../builders/common/volume-claim.ts';
import { type Scratch, scratchPod } from '../../../builders/postgres/pods/scratch-pod.ts';
import { MINUTE } from '../../../lib/time.ts';
import { childOf } from '../../../observe/common/observation.ts';
import type { InstancePod, Observation } from '../../../observe/postgres/observation.ts';
import type { Decision, Region } from '../../cluster/types.ts';
import { ensure, remove } from '../../common/child-objects.ts';
import { diagnosisOf, scratchSubject } from '../../common/diagnosis/diagnoses.ts';
import { isPromotable } from '../../common/members.ts';
import { sizeByHand, sizeNearest } from '../../common/volumes/size.ts';
import { lacksSourceVolume } from '../restoring/source-volume.ts';
import type { Context } from '../types.ts';

// A pod, and perhaps a volume, where a task runs apart from the members.

const START_MS = 5 * MINUTE;
/** With their back-off, these take about as long. */
const MOST_ATTEMPTS = 16;

export function scratchObjects({ children }: Observation, purpose: ScratchPurpose): LiveObject[] {
  return children.filter(({ metadata }) => metadata.labels?.[labels.scratch] === purpose);
}

export function scratchPodOf({ scratchPods }: Observation, purpose: ScratchPurpose): InstancePod | undefined {
  return scratchPods.find(({ object }) => object.metadata.labels?.[labels.scratch] === purpose);
}

function whyNotRunning(observation: Observation, pod: InstancePod): string {
  const why = diagnosisOf(observation, scratchSubject(observation, pod)).warning?.message ?? pod.problem?.message;
  return why ? `: ${why}` : '';
}

/** Removes them and waits until they have gone, though not for those on a dead node. */
export function removeAndWait({ now }: Observation, objects: LiveObject[], why: string): Decision<RemoveResource>[] {
  const staying = objects.find(({ metadata }) => !(Date.parse(metadata.deletionTimestamp ?? '') < now - MINUTE));
  const waits = staying ? [{ reason: `Waiting for ${staying.kind} ${staying.metadata.name} to go` }] : [];
  return [...objects.flatMap((object) => remove(object, why)), ...waits];
}

/** For the volumes that are to replace every instance's. */
export function nextGeneration({ children }: Observation): number {
  const claims = children.filter(({ kind }) => kind === 'PersistentVolumeClaim');
  return Math.max(1, ...claims.map(({ metadata }) => generationOf(metadata.name))) + 1;
}

/** As large as the members' have grown. */
export function scratchClaim(observation: Observation, name: string, instance: string, scratch: Scratch): Manifest {
  const { cluster, instances } = observation;
  const sizes = instances
    .filter(isPromotable)
    .map((each) => Math.max(sizeNearest(each, each.volume?.requestedBytes), sizeByHand(each)));
  return volumeClaim(cluster, {
    name,
    instance,
    className: cluster.spec.storage.className,
    bytes: Math.max(...sizes),
    scratch,
  });
}

/** Says nothing once commands can be run in the pod. Neither is ever edited, since that would undo the work. */
export function ensureScratchPod(
  observation: Observation,
  scratch: Scratch,
  claim?: Manifest,
  cluster: Cluster = observation.cluster,
): Decision<EnsureResource | RemoveResource>[] {
  const { purpose, of } = scratch;
  const pod = scratchPodOf(observation, purpose);
  const isUsedUp = (object: LiveObject): boolean =>
    object.metadata.annotations?.[annotations.scratchFor] !== of ||
    (object === pod?.object && (pod.version ?? cluster.spec.version) !== cluster.spec.version) ||
    (object === pod?.object && lacksSourceVolume(cluster, names.scratch(cluster.name, purpose), pod, of)) ||
    !!object.metadata.deletionTimestamp ||
    ['Failed', 'Succeeded'].includes((object as Live<'Pod'>).status?.phase ?? '');
  const usedUp = removeAndWait(observation, scratchObjects(observation, purpose).filter(isUsedUp), 'its work is over');
  if (usedUp.length > 0) return usedUp;
  if (claim && !childOf(observation, claim.kind, claim.metadata.name)) return ensure(observation, claim);
  if (!pod || isUsedUp(pod.object)) return ensure(observation, scratchPod(cluster, scratch, claim?.metadata.name));
  const why = whyNotRunning(observation, pod);
  return pod.reachable ? [] : [{ reason: `Waiting for the pod ${pod.object.metadata.name} to start${why}` }];
}

/** Why there will be no pod to work in. */
export function scratchFailure(
  { observation, backoffs }: Context,
  region: Region,
  purpose: ScratchPurpose,
): string | undefined {
  const isOurs = (key: string): boolean =>
    ['Pod', 'PersistentVolumeClaim'].some((kind) => key.startsWith(`${region} EnsureResource ${kind} `));
  const refused = Object.entries(backoffs).find(
    ([key, { problem, attempts }]) => isOurs(key) && problem && (problem.stalled || attempts >= MOST_ATTEMPTS),
  );
  if (refused) return `Its pod or volume could not be made: ${refused[1].reason}`;
  const pod = scratchPodOf(observation, purpose);
  if (!pod || pod.reachable || pod.terminating || observation.now - pod.readinessSince < START_MS) return undefined;
  const name = names.pod(names.scratch(observation.cluster.name, purpose));
  return `The pod ${name} has not run for ${START_MS / MINUTE} minutes${whyNotRunning(observation, pod)}`;
}
