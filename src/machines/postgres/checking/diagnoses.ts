import { posix } from 'node:path';
import type { Diagnose } from '../../../actors/postgres/members/diagnose.ts';
import type { MakeDirectory } from '../../../actors/postgres/members/make-directory.ts';
import { type LiveObject, referenceTo } from '../../../api/common/objects.ts';
import { paths } from '../../../api/postgres/names.ts';
import { digest } from '../../../lib/digest.ts';
import { MINUTE, SECOND } from '../../../lib/time.ts';
import { childOf } from '../../../observe/common/observation.ts';
import { observeVolume } from '../../../observe/postgres/instances.ts';
import type { Instance, InstancePod, Observation } from '../../../observe/postgres/observation.ts';
import type { Diagnosis } from '../../../observe/postgres/task.ts';
import { normalEvent } from '../../common/decisions.ts';
import { isUp } from '../members/health.ts';
import { lastResultOf, type Poll, pollEvery } from '../tasks/polling.ts';
import type { Rule } from '../types.ts';

const DIAGNOSE_EVERY_MS = 10 * SECOND;
/** Most instances are up by then. */
const PATIENCE_MS = 10 * SECOND;

type Subject = Pick<Instance, 'name' | 'pod' | 'volume' | 'workload'>;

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

export function diagnosisOf(observation: Observation, subject: Subject): Diagnosis {
  return lastResultOf(observation, pollOf(subject))?.diagnosis ?? {};
}

export function scratchSubject({ children }: Observation, pod: InstancePod): Subject {
  const claim = childOf({ children }, 'PersistentVolumeClaim', pod.volume ?? '');
  return { name: pod.object.metadata.name, pod, volume: claim && observeVolume(claim) };
}

export const diagnoses: Rule<Diagnose> = (observation) => {
  const { instances, scratchPods, now } = observation;
  const down = instances.filter((instance) => !isUp(observation, instance));
  const hasLasted = ({ pod, workload }: Subject): boolean =>
    now - (pod?.readinessSince ?? Date.parse(workload?.metadata.creationTimestamp ?? '')) > PATIENCE_MS;
  const subjects: Subject[] = [
    ...instances.filter((instance) => (down.includes(instance) && hasLasted(instance)) || isGrowing(instance)),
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
};

/** A replica stops at CREATE TABLESPACE unless it has the directory. Only one on the data volume would last. */
export const makeTablespaceDirectories: Rule<MakeDirectory> = (observation) =>
  observation.instances.flatMap((instance) => {
    const [, path = ''] =
      /^FATAL: directory "(.*)" does not exist/.exec(diagnosisOf(observation, instance).logged ?? '') ?? [];
    const isOnVolume =
      posix.normalize(path).startsWith(`${paths.data}/`) &&
      !`${posix.normalize(path)}/`.startsWith(`${paths.data}/pgdata/`);
    if (!isOnVolume || !instance.pod?.reachable || isUp(observation, instance)) return [];
    const reason = `Making the directory ${path} on ${instance.name}, for a tablespace`;
    const poll = { key: `tablespace ${instance.name}`, version: digest([path, instance.pod.volume]) };
    const command = {
      type: 'MakeDirectory',
      instance: instance.name,
      path,
      events: normalEvent('Repair', reason),
    } as const;
    return pollEvery(observation, poll, MINUTE, command, reason);
  });
