import type { ResizePVC } from '../../../actors/common/resize-pvc.ts';
import { type Manifest, referenceTo } from '../../../api/common/objects.ts';
import { amountOf, describeBytes } from '../../../lib/quantity.ts';
import { SECOND } from '../../../lib/time.ts';
import type { CommonInstance, Volume } from '../../../observe/common/instance.ts';
import type { CommonObservation } from '../../../observe/common/observation.ts';
import type { Decision } from '../../cluster/types.ts';
import { normalEvent, stalled, transientProblem } from '../decisions.ts';
import { diagnosisOf } from '../diagnosis/diagnoses.ts';
import type { ChangeReason, Members } from '../members.ts';
import { fullness, growthOf, sizeRange, whyResizeCannotHelp } from './size.ts';

function resizeOf(
  observation: CommonObservation,
  instance: CommonInstance,
  volume: Volume,
  grown: (bytes: number) => Manifest,
): Decision<ResizePVC>[] {
  const bytes = growthOf(instance, volume);
  const { name, className = '', requestedBytes, capacityBytes = requestedBytes } = volume;
  if (!bytes) {
    const isGrowing = capacityBytes < requestedBytes && capacityBytes < sizeRange(instance)[1] && !volume.remountSince;
    if (!isGrowing) return [];
    const { warning } = diagnosisOf(observation, instance);
    const said = volume.resizeError ?? (warning?.reason.includes('ResizeFailed') ? warning.message : undefined);
    const size = describeBytes(requestedBytes);
    return [
      said
        ? transientProblem('ResizeFails', `The volume ${name} does not grow to ${size}: ${said}`)
        : { reason: `Waiting for the volume ${name} to grow to ${size}` },
    ];
  }
  if (!observation.platform.storageClasses.get(className)?.allowVolumeExpansion) {
    const ways = `go back to ${describeBytes(requestedBytes)}, or name another storage.className`;
    const refusal = `The volume ${name} cannot grow to ${describeBytes(bytes)}, since its storage class ${className} does not allow expansion: ${ways}`;
    return whyResizeCannotHelp(instance, volume) ? [] : [stalled('CannotExpand', refusal)];
  }
  const reason = `Growing the volume ${name} from ${describeBytes(requestedBytes)} to ${describeBytes(bytes)}`;
  const [manifest, target] = [grown(bytes), referenceTo(volume.object)];
  return [
    { reason, command: { type: 'ResizePVC', subject: name, manifest, target, events: normalEvent('Resize', reason) } },
  ];
}

/** It needs no healthy database, so a full disk can be cured. */
export function resizeVolumes<I extends CommonInstance>(
  observation: CommonObservation<I>,
  claimWith: (instance: I, volume: Volume, bytes: number) => Manifest,
): Decision<ResizePVC>[] {
  return observation.instances
    .flatMap((instance) => {
      const { wanted, volume } = instance;
      if (!wanted || !volume?.bound || volume.terminating) return [];
      return resizeOf(observation, instance, volume, (bytes) => claimWith(instance, volume, bytes));
    })
    .sort((a, b) => Number(!!b.command) - Number(!!a.command));
}

/** Storage that grows online also says that it waits for a remount, until its kubelet gets round to it. */
const ONLINE_RESIZE_MS = 90 * SECOND;

const NEARLY_FULL = 0.9;

export function whyRemount(
  observation: CommonObservation,
  instance: CommonInstance,
  isBroken: boolean,
): ChangeReason | undefined {
  const { volume, pod, group } = instance;
  if (!volume?.remountSince || !pod || pod.createdAt > volume.remountSince) return undefined;
  const isUrgent = fullness(instance) >= NEARLY_FULL || isBroken;
  if (!isUrgent && observation.now - volume.remountSince < ONLINE_RESIZE_MS) return undefined;
  return {
    why: 'its volume must be mounted again to grow',
    urgent: isUrgent || volume.requestedBytes > amountOf(group.storage?.size ?? 0),
  };
}

/** Until it is clear whether the storage grows online. From then on, the restart is a change like any other. */
export function awaitRemount<I extends CommonInstance>(
  members: Members<I>,
  observation: CommonObservation<I>,
): Decision | undefined {
  const volume = observation.instances.find(
    (instance) => instance.volume?.remountSince && !members.whyNewPod(observation, instance),
  )?.volume;
  const said = volume?.resizeError ? `: ${volume.resizeError}` : '';
  return volume && { reason: `Waiting for the file system of ${volume.name} to grow${said}` };
}
