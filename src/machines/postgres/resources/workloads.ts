import type { EnsureResource } from '../../../actors/common/ensure-resource.ts';
import type { RestartInstance } from '../../../actors/postgres/members/restart-instance.ts';
import { referenceTo } from '../../../api/common/objects.ts';
import type { Cluster } from '../../../api/postgres/cluster.ts';
import { isCuttingOver } from '../../../api/postgres/upgrade-status.ts';
import { templateHash } from '../../../builders/common/pod-intent.ts';
import { podIntent } from '../../../builders/postgres/pods/pod-intent.ts';
import { statefulSet } from '../../../builders/postgres/pods/pod-template.ts';
import { memoizeLast } from '../../../lib/memoize.ts';
import type { Instance, InstancePod, Observation } from '../../../observe/postgres/observation.ts';
import type { ReplicationCheck } from '../../../postgres/replication-check.ts';
import type { Decision } from '../../cluster/types.ts';
import { normalEvent } from '../../common/decisions.ts';
import { hasStalePod, keepWorkload, takeTemplate, type Template } from '../../common/workloads/workloads.ts';
import { templateRefusal } from '../admission/admission.ts';
import type { Rule } from '../types.ts';
import { hasPodPrerequisites } from './resources.ts';

const wantedHash = memoizeLast((cluster: Cluster, group: Instance['group']): string =>
  templateHash(podIntent(cluster, group)),
);

function templateOf({ cluster }: Observation, { name, group, volume }: Instance): Template {
  return { hash: wantedHash(cluster, group), workload: () => statefulSet(cluster, name, volume?.name ?? name) };
}

export function isStale(observation: Observation, instance: Instance): boolean {
  const { version } = observation.cluster.spec;
  return hasStalePod(instance, templateOf(observation, instance)) || (instance.pod?.version ?? version) !== version;
}

/** A restore or an upgrade says by itself which instances run, and on which volumes. */
export function isHeldDown({ cluster: { status }, store }: Observation): boolean {
  const { restore, upgrade, systemID } = status;
  if (upgrade?.stage === 'returning') return !!store.unreadable || (store.systemID ?? systemID) !== systemID;
  return isCuttingOver(status) || ['stopping', 'finishing', 'swapping'].includes(restore?.stage ?? '');
}

export const workloads: Rule<EnsureResource> = (observation) => {
  if (isHeldDown(observation) || templateRefusal(observation) || !hasPodPrerequisites(observation)) return undefined;
  return observation.instances
    .filter(({ volume }) => volume && !volume.terminating)
    .flatMap((instance) => keepWorkload(observation, instance, templateOf(observation, instance)));
};

export function restart(
  instance: string,
  { object }: InstancePod,
  why: string,
  check?: ReplicationCheck,
): Decision<RestartInstance> {
  const reason = `Restarting ${instance}: ${why}`;
  const [target, events] = [referenceTo(object), normalEvent('Restart', reason)];
  return { reason, command: { type: 'RestartInstance', subject: instance, instance, target, check, events } };
}

/** Gives the workload the current template, and then has it replace its pod. */
export function replace(
  observation: Observation,
  instance: Instance,
  why: string,
  check?: ReplicationCheck,
): Decision<EnsureResource | RestartInstance>[] {
  const update = takeTemplate(observation, instance, templateOf(observation, instance));
  return update.length > 0 || !instance.pod ? update : [restart(instance.name, instance.pod, why, check)];
}
