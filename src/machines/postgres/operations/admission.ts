import { isStandby } from '../../../api/postgres/cluster.ts';
import type { Operation, OperationStatus } from '../../../api/postgres/operation.ts';
import type { Instance, Observation } from '../../../observe/postgres/observation.ts';
import { templateRefusal } from '../admission/admission.ts';
import { instanceNamed, isPromotable, isUp, lockHolder, primaryOf } from '../members/health.ts';
import { bestCandidate, candidateRefusal } from '../switchover/candidates.ts';
import { revertRefusal } from '../upgrading/going-back.ts';

/** What to record of an operation that may run, or why it may not. */
type Admission = OperationStatus | string;

function admitSwitchover(observation: Observation, named?: Instance): Admission {
  const primary = primaryOf(observation);
  if (!primary) return 'there is no primary to switch over from';
  if (named === primary) return `${primary.name} is the primary already`;
  const candidate = named ?? bestCandidate(observation);
  if (candidate?.wanted) return candidateRefusal(observation, candidate) ?? { from: primary.name, to: candidate.name };
  const reasons = observation.instances.flatMap((instance) =>
    instance === primary ? [] : (candidateRefusal(observation, instance) ?? []),
  );
  return `no standby can take over: ${reasons.join('; ') || 'the cluster has one instance'}`;
}

function admitFailover(observation: Observation, instance: Instance): Admission {
  const holder = lockHolder(observation);
  if (holder) return `${holder.name} is still the primary. A Switchover moves it and loses nothing`;
  if (!isPromotable(instance)) return `${instance.name} is a read replica, and those are never promoted`;
  const isRunning = instance.pod?.ready && instance.pod.member?.state === 'running';
  return isRunning ? { to: instance.name } : `PostgreSQL is not running on ${instance.name}`;
}

/** Taking down a member that works, while another is down, would make two. */
function secondDown(observation: Observation, targets: Instance[]): string | undefined {
  const down = observation.instances.find((instance) => !targets.includes(instance) && !isUp(observation, instance));
  return down && targets.some((instance) => isUp(observation, instance))
    ? `${down.name} is down, and only one instance may be at a time`
    : undefined;
}

function admitRestart(observation: Observation, named?: Instance): Admission {
  const targets = named ? [named] : observation.instances;
  const primary = primaryOf(observation);
  // With all to restart, those that are down come first, and may then take over.
  const mustHandOver =
    primary &&
    targets.includes(primary) &&
    observation.cluster.spec.instances > 1 &&
    targets.every((each) => isUp(observation, each));
  const handover = mustHandOver && admitSwitchover(observation);
  if (typeof handover === 'string') return handover;
  return (
    secondDown(observation, targets) ?? {
      replaces: targets.flatMap(({ pod }) => pod?.object.metadata.uid ?? []),
    }
  );
}

function admitRebuild(observation: Observation, instance: Instance): Admission {
  const primary = primaryOf(observation);
  if (instance === lockHolder(observation))
    return `${instance.name} is the primary, which is never rebuilt. Switch over first`;
  if (!primary) return `there is no primary to clone, so ${instance.name} may hold the last copy of the data`;
  return (
    secondDown(observation, [instance]) ?? { replaces: instance.volume ? [instance.volume.object.metadata.uid] : [] }
  );
}

export function dataIDRefusal(
  { cluster: { status } }: Observation,
  { dataID = status.dataID }: Operation['spec'],
): string | undefined {
  return dataID === status.dataID ? undefined : `its dataID is not the cluster's, which is ${status.dataID}`;
}

export function admitOperation(observation: Observation, spec: Operation['spec']): Admission {
  const { cluster, instances } = observation;
  const { type, instance } = spec;
  const refusal = dataIDRefusal(observation, spec);
  if (refusal) return refusal;
  if (type === 'Restore' && isStandby(cluster)) return 'a standby cluster only follows. Promote it first';
  if (type === 'Restore') return templateRefusal(observation)?.reason ?? {};
  if (type === 'RevertUpgrade') return revertRefusal(observation) ?? {};
  const named = instanceNamed(observation, instance);
  if (instance && !named)
    return `${cluster.name} has no instance ${instance}. It has ${instances.map(({ name }) => name).join(', ')}`;
  if (named && type === 'Failover') return admitFailover(observation, named);
  if (named && !named.wanted) return `${named.name} is being removed`;
  if (type === 'Switchover') return admitSwitchover(observation, named);
  return (
    templateRefusal(observation)?.reason ??
    (named && type === 'Rebuild' ? admitRebuild(observation, named) : admitRestart(observation, named))
  );
}
