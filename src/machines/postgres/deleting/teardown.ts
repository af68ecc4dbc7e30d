import type { RemoveResource } from '../../../actors/common/remove-resource.ts';
import type { SetFinalizer } from '../../../actors/common/set-finalizer.ts';
import { FINALIZER, labels } from '../../../api/common/names.ts';
import { exactReferenceTo, isKeptKind } from '../../../api/common/objects.ts';
import { remove } from '../../common/child-objects.ts';
import type { Rule } from '../types.ts';

/** Instances stop while Patroni still has its rights, so that PostgreSQL shuts down cleanly. */
export const stopInstances: Rule<RemoveResource> = ({ instances }) => {
  const running = instances.find(({ pod }) => pod);
  return [
    ...instances.flatMap(({ workload, pod }) => {
      const next = workload ?? pod?.object;
      return next ? remove(next, 'the cluster is being deleted') : [];
    }),
    ...(running ? [{ reason: `Waiting for ${running.name} to stop` }] : []),
  ];
};

/** Kubernetes collects the other children, through their owner references. */
export const release: Rule<RemoveResource | SetFinalizer> = ({ cluster, children, resource }) => {
  const deletesVolumes = cluster.spec.deletionPolicy.volumes === 'Delete';
  // By UID: volumes that this cluster found and refused are not its to delete.
  const own = children.filter(
    ({ kind, metadata }) => isKeptKind(kind) && metadata.labels?.[labels.clusterUID] === cluster.uid,
  );
  const hasOthersVolumes = children.some((child) => child.kind === 'PersistentVolumeClaim' && !own.includes(child));
  // The Secrets stay for as long as any data that they open does.
  const toDelete = own.filter(({ kind }) => kind !== 'Secret' || !hasOthersVolumes);
  const removals = deletesVolumes
    ? toDelete.flatMap((object) => remove(object, 'deletionPolicy says Delete', exactReferenceTo(object)))
    : [];
  if (removals.length > 0) return removals;
  if (!resource.metadata.finalizers?.includes(FINALIZER)) return undefined;
  return { reason: 'Removing the finalizer', command: { type: 'SetFinalizer', subject: 'finalizer', present: false } };
};
