import type { RemoveResource } from '../../actors/common/remove-resource.ts';
import type { SetFinalizer } from '../../actors/common/set-finalizer.ts';
import { FINALIZER, labels } from '../../api/common/names.ts';
import { exactReferenceTo, isKeptKind } from '../../api/common/objects.ts';
import type { CommonInstance } from '../../observe/common/instance.ts';
import { type CommonObservation, publishedSecrets } from '../../observe/common/observation.ts';
import type { Decision, RuleResult } from '../cluster/types.ts';
import { remove } from './child-objects.ts';

/** Instances stop while their pods still have their rights, so that they shut down cleanly. */
export function removeWorkloads(instances: CommonInstance[]): Decision<RemoveResource>[] {
  const running = instances.find(({ pod }) => pod);
  return [
    ...instances.flatMap(({ workload, pod }) => {
      const next = workload ?? pod?.object;
      return next ? remove(next, 'the cluster is being deleted') : [];
    }),
    ...(running ? [{ reason: `Waiting for ${running.name} to stop` }] : []),
  ];
}

/** Kubernetes collects the other children, through their owner references. The Secret `credentials` never stays. */
export function releaseChildren(
  observation: CommonObservation,
  credentials?: string,
): RuleResult<RemoveResource | SetFinalizer> {
  const { cluster, children, resource } = observation;
  const deletesVolumes = cluster.spec.deletionPolicy.volumes === 'Delete';
  // By UID: volumes that this cluster found and refused are not its to delete.
  const own = children.filter(
    ({ kind, metadata }) => isKeptKind(kind) && metadata.labels?.[labels.clusterUID] === cluster.uid,
  );
  const hasOthersVolumes = children.some((child) => child.kind === 'PersistentVolumeClaim' && !own.includes(child));
  // The Secrets stay for as long as any data that they open does.
  // Those of roles that only an earlier cluster of this name declared open the same data.
  const earlier = publishedSecrets(observation).filter((secret) => !own.includes(secret));
  const toDelete = [...own, ...earlier].filter(({ kind }) => kind !== 'Secret' || !hasOthersVolumes);
  const always = own.filter(({ metadata }) => metadata.name === credentials);
  const removals = [...new Set([...always, ...(deletesVolumes ? toDelete : [])])].flatMap((object) =>
    remove(object, 'the cluster is being deleted', exactReferenceTo(object)),
  );
  if (removals.length > 0) return removals;
  if (!resource.metadata.finalizers?.includes(FINALIZER)) return undefined;
  return { reason: 'Removing the finalizer', command: { type: 'SetFinalizer', subject: 'finalizer', present: false } };
}
