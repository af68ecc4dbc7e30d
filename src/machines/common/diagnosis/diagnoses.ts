import type { Diagnose } from '../../../actors/common/diagnose.ts';
import { type LiveObject, referenceTo } from '../../../api/common/objects.ts';
import { digest } from '../../../lib/digest.ts';
import { SECOND } from '../../../lib/time.ts';
import type { CommonInstance, CommonPod } from '../../../observe/common/instance.ts';
import { observeVolume } from '../../../observe/common/instances.ts';
import { childOf, type CommonObservation } from '../../../observe/common/observation.ts';
import type { Diagnosis } from '../../../observe/common/poll-result.ts';
import type { Decision } from '../../cluster/types.ts';
import { lastResultOf, type Poll, pollEvery } from '../polling.ts';

const DIAGNOSE_EVERY_MS = 10 * SECOND;

/** Most instances are up by then. */
const PATIENCE_MS = 10 * SECOND;

type Subject = Pick<CommonInstance, 'name' | 'pod' | 'volume' | 'workload'>;

const isGrowing = ({ volume }: Subject): boolean =>
  !!volume && (volume.capacityBytes ?? Infinity) < volume.requestedBytes;

/** What may have warnings that still hold. */
function suspectsOf(subject: Subject): LiveObject[] {
  const { pod, volume, workload } = subject;
  const hasNoStorage = !!volume && !volume.capacityBytes;
  return [
    ...(pod ? (pod.reachable ? [] : [pod.object]) : workload ? [workload] : []),
    ...(volume && (hasNoStorage || isGrowing(subject)) ? [volume.object] : []),
  ];
}

function pollOf(subject: Subject): Poll {
  const suspects = suspectsOf(subject).map(({ metadata }) => metadata.uid);
  const since = [subject.pod?.object.metadata.uid, subject.pod?.ready && subject.pod.readinessSince];
  return { key: `diagnosis ${subject.name}`, version: digest([suspects, since, subject.volume?.requestedBytes]) };
}

export function diagnosisOf(observation: CommonObservation, subject: Subject): Diagnosis {
  return lastResultOf(observation, pollOf(subject))?.diagnosis ?? {};
}

export function scratchSubject({ children }: CommonObservation, pod: CommonPod): Subject {
  const claim = childOf({ children }, 'PersistentVolumeClaim', pod.volume ?? '');
  return { name: pod.object.metadata.name, pod, volume: claim && observeVolume(claim) };
}

export function diagnose(observation: CommonObservation, down: CommonInstance[]): Decision<Diagnose>[] {
  const { instances, scratchPods, now } = observation;
  const hasLasted = ({ pod, workload }: Subject): boolean =>
    now - (pod?.readinessSince ?? Date.parse(workload?.metadata.creationTimestamp ?? '')) > PATIENCE_MS;
  const subjects: Subject[] = [
    ...new Set([...down.filter(hasLasted), ...instances.filter(isGrowing)]),
    ...scratchPods
      .filter((pod) => !pod.reachable)
      .map((pod) => scratchSubject(observation, pod))
      .filter(hasLasted),
  ];
  return subjects.flatMap((subject) => {
    const { name, pod } = subject;
    const logOf = pod && down.some((each) => each.name === name) ? name : undefined;
    const command = { type: 'Diagnose', about: suspectsOf(subject).map(referenceTo), logOf } as const;
    return pollEvery(observation, pollOf(subject), DIAGNOSE_EVERY_MS, command, `Finding out what holds up ${name}`);
  });
}
