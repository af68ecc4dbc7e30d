import type { EnsureResource } from '../../../actors/common/ensure-resource.ts';
import type { PatchMetadata } from '../../../actors/common/patch-metadata.ts';
import type { RemoveResource } from '../../../actors/common/remove-resource.ts';
import { type Manifest, referenceTo } from '../../../api/common/objects.ts';
import type { Cluster } from '../../../api/postgres/cluster.ts';
import { names } from '../../../api/postgres/names.ts';
import { disruptionBudgets } from '../../../builders/postgres/disruption-budgets.ts';
import { inheritedPodMetadata } from '../../../builders/postgres/pods/pod-template.ts';
import { poolerBudget } from '../../../builders/postgres/pods/pooler.ts';
import { access } from '../../../builders/postgres/rbac.ts';
import { storeConfigMaps } from '../../../builders/postgres/store.ts';
import { memoize, memoizeLast } from '../../../lib/memoize.ts';
import { childOf } from '../../../observe/common/observation.ts';
import type { Observation } from '../../../observe/postgres/observation.ts';
import type { Decision } from '../../cluster/types.ts';
import { ensure, prune } from '../../common/child-objects.ts';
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
  ...disruptionBudgets(cluster),
  ...cluster.spec.poolers.map((pooler) => poolerBudget(cluster, pooler)),
]);

export const budgets: Rule<EnsureResource | RemoveResource> = (observation) => {
  const wanted = observation.cluster.spec.disruptionBudget.enabled ? budgetsOf(observation.cluster) : [];
  return [
    ...wanted.flatMap((manifest) => ensure(observation, manifest)),
    ...prune(observation, 'PodDisruptionBudget', wanted),
  ];
};

type Strings = Record<string, string>;

function changes(live: Strings, wanted: Strings, formerKeys: string[] = []): Record<string, string | null> {
  const dropped = formerKeys.filter((key) => key in live && !(key in wanted));
  const differing = Object.entries(wanted).filter(([key, value]) => live[key] !== value);
  return { ...Object.fromEntries(dropped.map((key) => [key, null])), ...Object.fromEntries(differing) };
}

/** Inherited metadata reaches running pods in place, with no restart. */
export const podMetadata: Rule<PatchMetadata> = ({ cluster, instances }) => {
  return instances.flatMap(({ name, group, pod }): Decision<PatchMetadata>[] => {
    if (!pod || pod.terminating) return [];
    const wanted = inheritedPodMetadata(cluster, group);
    const live = pod.object.metadata;
    const labelChanges = changes(live.labels ?? {}, wanted.labels, pod.inheritedKeys?.labels);
    const annotationChanges = changes(live.annotations ?? {}, wanted.annotations, pod.inheritedKeys?.annotations);
    if (Object.keys({ ...labelChanges, ...annotationChanges }).length === 0) return [];
    const target = referenceTo(pod.object);
    const command = {
      type: 'PatchMetadata' as const,
      subject: name,
      target,
      labels: labelChanges,
      annotations: annotationChanges,
    };
    return [{ reason: `Updating the metadata of ${live.name}`, command }];
  });
};
