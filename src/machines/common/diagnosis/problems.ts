import type { CommonInstance } from '../../../observe/common/instance.ts';
import type { CommonObservation } from '../../../observe/common/observation.ts';
import type { Decision } from '../../cluster/types.ts';
import { stalled, transientProblem } from '../decisions.ts';
import { remedyFor } from '../status/remedies.ts';
import { diagnosisOf } from './diagnoses.ts';

/** Scheduling fails for a moment whenever a claim is new. */
const PROBLEM_AFTER_MS = 5000;

/** An autoscaler, a registry or a host gets this long. */
export const STALLED_AFTER_MS = 5 * 60_000;

export function claimProblem({ platform }: CommonObservation, { name, volume }: CommonInstance): Decision | undefined {
  if (volume?.lost) return transientProblem('VolumeLost', `The volume of ${name} is gone`);
  if (!volume || volume.bound) return undefined;
  if (!volume.className)
    return stalled(
      'NoStorageClass',
      `${name} has no volume: set storage.className, since there is no default storage class`,
    );
  if (platform.storageClasses.has(volume.className)) return undefined;
  return stalled('NoStorageClass', `${name} has no volume: the storage class ${volume.className} does not exist`);
}

export function containerProblem({ now }: CommonObservation, { name, pod }: CommonInstance): Decision | undefined {
  if (!pod?.problem) return undefined;
  const { cause, message, since } = pod.problem;
  if (now - since < PROBLEM_AFTER_MS) return undefined;
  const reason = `${name} is down: ${message}`;
  return now - since > STALLED_AFTER_MS
    ? stalled(cause, `${reason}. ${remedyFor(cause)}`)
    : transientProblem(cause, reason);
}

export function progressOfPod({ name, pod }: CommonInstance): string | undefined {
  if (!pod?.reachable) return `Waiting for the pod of ${name} to ${pod?.terminating ? 'stop' : 'start'}`;
  return pod.steady ? undefined : `Waiting for the containers of ${name} to run steadily`;
}

/** What Kubernetes has warned of. The pod's own status says nothing of these. */
export function warnedProblem(
  observation: CommonObservation,
  instance: CommonInstance,
  defaultRequests: string,
): Decision | undefined {
  const { name, pod, group } = instance;
  const { reason = '', message } = diagnosisOf(observation, instance).warning ?? {};
  if (reason === 'FailedCreate' && !pod) {
    const isByDefault = !group.resources && /\b(cpu|memory)\b/.test(message ?? '');
    const why = isByDefault
      ? `. The spec has no resources, so the pod has Howdah's default requests of ${defaultRequests}`
      : '';
    return transientProblem('PodRefused', `${name} has no pod: ${message}${why}`);
  }
  if (pod?.reachable || !reason) return undefined;
  const isOfVolume = /Mount|Attach|Provisioning|Volume|Binding/.test(reason);
  return isOfVolume ? transientProblem('VolumeFails', `A volume of ${name} cannot be used: ${message}`) : undefined;
}
