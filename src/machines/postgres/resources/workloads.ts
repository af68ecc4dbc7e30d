import type { EnsureResource } from '../../../actors/common/ensure-resource.ts';
import type { RestartInstance } from '../../../actors/postgres/members/restart-instance.ts';
import { dataClaimOf, referenceTo } from '../../../api/common/objects.ts';
import { claimsOf } from '../../../api/common/repository.ts';
import type { Cluster } from '../../../api/postgres/cluster.ts';
import { isCuttingOver } from '../../../api/postgres/upgrade-status.ts';
import { templateHash } from '../../../builders/common/pod-intent.ts';
import { podIntent } from '../../../builders/postgres/pods/pod-intent.ts';
import { statefulSet } from '../../../builders/postgres/pods/pod-template.ts';
import { memoizeLast } from '../../../lib/memoize.ts';
import { followed, type Instance, type InstancePod, type Observation } from '../../../observe/postgres/observation.ts';
import type { ReplicationCheck } from '../../../postgres/replication-check.ts';
import type { Decision } from '../../cluster/types.ts';
import { normalEvent } from '../../common/decisions.ts';
import { hasStalePod, keepWorkload, takeTemplate, type Template } from '../../common/workloads/workloads.ts';
import { templateRefusal } from '../admission/admission.ts';
import type { Rule } from '../types.ts';
import { isWALVolumeDue, mountsWALVolume } from '../volumes/wal-state.ts';
import { hasPodPrerequisites } from './resources.ts';

const wantedHash = memoizeLast((cluster: Cluster, group: Instance['group'], hasWALVolume: boolean): string =>
  templateHash(podIntent(cluster, group, hasWALVolume)),
);

function templateOf({ cluster }: Observation, instance: Instance): Template {
  const [{ name, group, volume }, hasWALVolume] = [instance, mountsWALVolume(instance)];
  return {
    hash: wantedHash(cluster, group, hasWALVolume),
    workload: () => statefulSet(cluster, name, volume?.name ?? name, hasWALVolume),
  };
}

/** Its first pod on this volume would otherwise have to restart at once, to mount the other. */
const awaitsWALVolume = (observation: Observation, instance: Instance): boolean =>
  isWALVolumeDue(observation, instance) &&
  dataClaimOf(instance.workload?.spec?.template.spec) !== instance.volume?.name;

/** The first pods would otherwise have to restart at once, to mount them. */
function awaitsRepositoryClaims(observation: Observation): boolean {
  const { spec, status } = observation.cluster;
  if (spec.hosts ?? status.firstReadyAt ?? status.repositoryClaims) return false;
  return claimsOf([...spec.backup.repositories, followed(observation)?.repository]).length > 0;
}

export function isStale(observation: Observation, instance: Instance): boolean {
  const { version } = observation.cluster.spec;
  return hasStalePod(instance, templateOf(observation, instance)) || (instance.pod?.version ?? version) !== version;
}

/** A restore or an upgrade says by itself which instances run, and on which volumes. */
export function isHeldDown({ cluster: { status }, store }: Observation): boolean {
  const { restore, upgrade, systemID } = status;
  if (upgrade?.stage === 'returning')
    return !!store.unreadable || (store.systemID ? store.systemID !== systemID : !!upgrade.awaitsRecords);
  return isCuttingOver(status) || ['stopping', 'finishing', 'swapping'].includes(restore?.stage ?? '');
}

export const workloads: Rule<EnsureResource> = (observation) => {
  if (isHeldDown(observation) || templateRefusal(observation) || !hasPodPrerequisites(observation)) return undefined;
  if (awaitsRepositoryClaims(observation)) return undefined;
  return observation.instances
    .filter((instance) => instance.volume && !instance.volume.terminating && !awaitsWALVolume(observation, instance))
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
  if (awaitsWALVolume(observation, instance)) return [{ reason: `Waiting for the WAL volume of ${instance.name}` }];
  const update = takeTemplate(observation, instance, templateOf(observation, instance));
  return update.length > 0 || !instance.pod ? update : [restart(instance.name, instance.pod, why, check)];
}
