import type { EnsureResource } from '../../../actors/common/ensure-resource.ts';
import type { PatchMetadata } from '../../../actors/common/patch-metadata.ts';
import type { RemoveResource } from '../../../actors/common/remove-resource.ts';
import type { Manifest } from '../../../api/common/objects.ts';
import type { Cluster } from '../../../api/postgres/cluster.ts';
import { names } from '../../../api/postgres/names.ts';
import { instanceBudgets } from '../../../builders/common/disruption-budgets.ts';
import { inheritedPodMetadata } from '../../../builders/postgres/pods/pod-template.ts';
import { poolerBudget } from '../../../builders/postgres/pods/pooler.ts';
import { access } from '../../../builders/postgres/rbac.ts';
import { storeConfigMaps } from '../../../builders/postgres/store.ts';
import { memoize, memoizeLast } from '../../../lib/memoize.ts';
import { childOf } from '../../../observe/common/observation.ts';
import type { Observation } from '../../../observe/postgres/observation.ts';
import { ensure, prune } from '../../common/child-objects.ts';
import { inheritMetadata } from '../../common/workloads/pod-metadata.ts';
import { deletedRecords } from '../repairing/lost-records.ts';
import type { Rule } from '../types.ts';

const prerequisitesFor = memoizeLast((cluster: Cluster, instances: string[]): Manifest[] => [
  ...access(cluster, instances),
  ...storeConfigMaps(cluster),
]);

function prerequisitesOf({ cluster, instances }: Observation): Manifest[] {
  return prerequisitesFor(
    cluster,
    instances.map(({ name }) => name),
  );
}

/** What a pod needs in order to start. */
export function hasPodPrerequisites(observation: Observation): boolean {
  const tls = childOf(observation, 'Secret', names.tlsSecret(observation.cluster.name));
  return !!tls && prerequisitesOf(observation).every(({ kind, metadata }) => childOf(observation, kind, metadata.name));
}

export const podPrerequisites: Rule<EnsureResource> = (observation) => {
  const deleted = deletedRecords(observation).map((key) => names.store(observation.cluster.name, key));
  return prerequisitesOf(observation)
    .filter(({ metadata }) => !deleted.includes(metadata.name))
    .flatMap((manifest) => ensure(observation, manifest));
};

const budgetsOf = memoize((cluster: Cluster): Manifest[] => [
  ...(cluster.spec.hosts ? [] : instanceBudgets(cluster, cluster.spec.disruptionBudget.protectPrimary)),
  ...cluster.spec.poolers.map((pooler) => poolerBudget(cluster, pooler)),
]);

export const budgets: Rule<EnsureResource | RemoveResource> = (observation) => {
  const wanted = observation.cluster.spec.disruptionBudget.enabled ? budgetsOf(observation.cluster) : [];
  return [
    ...wanted.flatMap((manifest) => ensure(observation, manifest)),
    ...prune(observation, 'PodDisruptionBudget', wanted),
  ];
};

export const podMetadata: Rule<PatchMetadata> = ({ cluster, instances }) =>
  inheritMetadata(instances, (group) => inheritedPodMetadata(cluster, group));
