import type { EnsureResource } from '../../../actors/common/ensure-resource.ts';
import type { RestartInstance } from '../../../actors/postgres/members/restart-instance.ts';
import { annotations } from '../../../api/common/names.ts';
import { dataClaimOf, type LiveObject, type Manifest, referenceTo } from '../../../api/common/objects.ts';
import type { Cluster } from '../../../api/postgres/cluster.ts';
import { isCuttingOver } from '../../../api/postgres/upgrade-status.ts';
import { podIntent, templateHash } from '../../../builders/postgres/pods/pod-intent.ts';
import { statefulSet } from '../../../builders/postgres/pods/stateful-set.ts';
import { memoizeLast } from '../../../lib/memoize.ts';
import type { Instance, Observation, InstancePod } from '../../../observe/postgres/observation.ts';
import type { ReplicationCheck } from '../../../postgres/replication-check.ts';
import type { Decision } from '../../cluster/types.ts';
import { ensure } from '../../common/child-objects.ts';
import { normalEvent } from '../../common/decisions.ts';
import { templateRefusal } from '../admission/admission.ts';
import type { Rule } from '../types.ts';
import { hasPodPrerequisites } from './resources.ts';

function workloadOf({ cluster }: Observation, { name, volume }: Instance): Manifest {
  return statefulSet(cluster, name, volume?.name ?? name);
}

const wantedHash = memoizeLast((cluster: Cluster, group: Instance['group']): string =>
  templateHash(podIntent(cluster, group)),
);

function isCurrent({ cluster }: Observation, { group, volume }: Instance, hash?: string, claim?: string): boolean {
  return hash === wantedHash(cluster, group) && claim === (volume?.name ?? claim);
}

/** Its pod was made from another template, or for another volume, than it should now have. */
export function isStale(observation: Observation, instance: Instance): boolean {
  const { pod } = instance;
  const { version } = observation.cluster.spec;
  return (
    !!pod && (!isCurrent(observation, instance, pod.templateHash, pod.volume) || (pod.version ?? version) !== version)
  );
}

/**
 * A new template reaches a workload only when that instance's turn comes. Until then a pod that dies comes back
 * as it was, and not as a template that nothing has proven.
 */
function awaitsItsTurn(observation: Observation, instance: Instance): boolean {
  const { workload, pod } = instance;
  const { metadata, spec } = workload?.spec?.template ?? {};
  if (workload?.spec?.replicas !== 1) return false;
  if (isCurrent(observation, instance, metadata?.annotations?.[annotations.templateHash], dataClaimOf(spec)))
    return false;
  // With no pod, it is either between two of them or cannot make one.
  return pod ? isStale(observation, instance) : !!workload.status?.replicas;
}

/** What each workload was last found right for. Building its template is most of the cost of an observation. */
const rightFor = new WeakMap<LiveObject, { cluster: Cluster; claim?: string }>();

function keepWorkload(observation: Observation, instance: Instance): Decision<EnsureResource>[] {
  const [{ cluster }, { workload, volume }] = [observation, instance];
  const known = workload && rightFor.get(workload);
  if (known?.cluster === cluster && known.claim === volume?.name) return [];
  if (awaitsItsTurn(observation, instance)) return [];
  const update = ensure(observation, workloadOf(observation, instance));
  if (workload && update.length === 0) rightFor.set(workload, { cluster, claim: volume?.name });
  return update;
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
    .flatMap((instance) => keepWorkload(observation, instance));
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
  const { name, workload, pod } = instance;
  const update = ensure(observation, workloadOf(observation, instance));
  if (update.length > 0 || !pod) return update;
  // Its controller would otherwise make the next pod from the old template.
  if (workload?.status?.observedGeneration !== workload?.metadata.generation) {
    return [{ reason: `Waiting for the StatefulSet ${name} to take its template` }];
  }
  return [restart(name, pod, why, check)];
}
