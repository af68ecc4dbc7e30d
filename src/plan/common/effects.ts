import { childNames, generationOf } from '../../api/common/child-names.ts';
import type { LiveObject } from '../../api/common/objects.ts';
import type { CommonInstance, CommonPod, Volume } from '../../observe/common/instance.ts';
import type { CommonObservation } from '../../observe/common/observation.ts';

export function withInstance<O extends CommonObservation>(observation: O, instance: O['instances'][number]): O {
  const { instances } = observation;
  const isKnown = instances.some(({ name }) => name === instance.name);
  return {
    ...observation,
    instances: isKnown
      ? instances.map((each) => (each.name === instance.name ? instance : each))
      : [...instances, instance],
  };
}

function imagined(kind: 'Pod' | 'PersistentVolumeClaim', name: string): LiveObject {
  return { apiVersion: 'v1', kind, metadata: { name, uid: `planned ${name}`, resourceVersion: '0' } };
}

export function imaginedPod(
  { now }: CommonObservation,
  { name, volume }: CommonInstance,
  templateHash: string,
  isPrimary: boolean,
): CommonPod {
  return {
    terminating: false,
    reachable: true,
    steady: true,
    ready: true,
    labelledPrimary: isPrimary,
    object: imagined('Pod', childNames.pod(name)),
    templateHash,
    volume: volume?.name,
    createdAt: now,
    readinessSince: now,
    initializing: false,
  };
}

export function imaginedVolume(instance: CommonInstance, bytes: number): Volume {
  const name = childNames.volume(instance.name, instance.volume ? generationOf(instance.volume.name) + 1 : 1);
  return {
    bound: true,
    terminating: false,
    lost: false,
    rebuildAttempt: 1,
    object: imagined('PersistentVolumeClaim', name),
    name,
    className: instance.group.storage?.className,
    requestedBytes: bytes,
    capacityBytes: bytes,
  };
}
