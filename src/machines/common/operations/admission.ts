import type { CommonOperation, CommonOperationStatus } from '../../../api/common/operation.ts';
import type { CommonInstance } from '../../../observe/common/instance.ts';
import type { CommonObservation } from '../../../observe/common/observation.ts';
import { instanceNamed, type Members } from '../members.ts';

/** What to record of an operation that may run, or why it may not. */
export type Admission = CommonOperationStatus | string;

export function dataIDRefusal(
  { cluster: { status } }: CommonObservation,
  { dataID = status.dataID }: CommonOperation['spec'],
): string | undefined {
  return dataID === status.dataID ? undefined : `its dataID is not the cluster's, which is ${status.dataID}`;
}

function admitSwitchover<I extends CommonInstance>(
  members: Members<I>,
  observation: CommonObservation<I>,
  named?: I,
): Admission {
  const primary = members.primaryOf(observation);
  if (!primary) return 'there is no primary to switch over from';
  if (named === primary) return `${primary.name} is the primary already`;
  const candidate = named ?? members.bestCandidate(observation);
  if (candidate?.wanted)
    return members.candidateRefusal(observation, candidate) ?? { from: primary.name, to: candidate.name };
  const reasons = observation.instances.flatMap((instance) =>
    instance === primary ? [] : (members.candidateRefusal(observation, instance) ?? []),
  );
  return `no standby can take over: ${reasons.join('; ') || 'the cluster has one instance'}`;
}

/** Taking down a member that works, while another is down, would make two. */
function secondDown<I extends CommonInstance>(
  members: Members<I>,
  observation: CommonObservation<I>,
  targets: I[],
): string | undefined {
  const down = observation.instances.find(
    (instance) => !targets.includes(instance) && !members.isUp(observation, instance),
  );
  return down && targets.some((instance) => members.isUp(observation, instance))
    ? `${down.name} is down, and only one instance may be at a time`
    : undefined;
}

function admitRestart<I extends CommonInstance>(
  members: Members<I>,
  observation: CommonObservation<I>,
  named?: I,
): Admission {
  const targets = named ? [named] : observation.instances;
  const primary = members.primaryOf(observation);
  // With all to restart, those that are down come first, and may then take over.
  const mustHandOver =
    primary &&
    targets.includes(primary) &&
    observation.cluster.spec.instances > 1 &&
    targets.every((each) => members.isUp(observation, each));
  const handover = mustHandOver && admitSwitchover(members, observation);
  if (typeof handover === 'string') return handover;
  return (
    secondDown(members, observation, targets) ?? {
      replaces: targets.flatMap(({ pod }) => pod?.object.metadata.uid ?? []),
    }
  );
}

function admitRebuild<I extends CommonInstance>(
  members: Members<I>,
  observation: CommonObservation<I>,
  instance: I,
  leader?: I,
): Admission {
  const primary = members.primaryOf(observation);
  if (instance === leader) return `${instance.name} is the primary, which is never rebuilt. Switch over first`;
  if (!primary) return `there is no primary to clone, so ${instance.name} may hold the last copy of the data`;
  // Without storage, the data goes with the pod.
  const holder = instance.group.storage ? instance.volume : instance.pod;
  return secondDown(members, observation, [instance]) ?? { replaces: holder ? [holder.object.metadata.uid] : [] };
}

/** For a Switchover, a Restart or a Rebuild. `leader` has the primary's role, whether or not it serves. */
export function admitChange<I extends CommonInstance>(
  members: Members<I>,
  observation: CommonObservation<I>,
  { type, instance }: CommonOperation['spec'],
  leader?: I,
  podRefusal?: string,
): Admission {
  const { cluster, instances } = observation;
  const named = instanceNamed(observation, instance);
  if (instance && !named)
    return `${cluster.name} has no instance ${instance}. It has ${instances.map(({ name }) => name).join(', ')}`;
  if (named && !named.wanted) return `${named.name} is being removed`;
  if (type === 'Switchover') return admitSwitchover(members, observation, named);
  return (
    podRefusal ??
    (named && type === 'Rebuild'
      ? admitRebuild(members, observation, named, leader)
      : admitRestart(members, observation, named))
  );
}
