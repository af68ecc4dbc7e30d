import { randomInt } from 'node:crypto';
import type { V1PersistentVolume, V1PersistentVolumeClaim, V1StorageClass } from '@kubernetes/client-node';
import { bytesOf, type Context, FINALIZER, keyOf, PROVISIONED_BY, PROVISIONER, requestOf } from './context.ts';

const SMALLEST_XFS = '300Mi';

/** Makes the disk and the volume for an unbound claim. Kubernetes then binds the two. */
export async function provision(context: Context, claim: V1PersistentVolumeClaim): Promise<void> {
  const name = `pvc-${claim.metadata?.uid}`;
  const storageClass = context.classes.get(claim.spec?.storageClassName ?? '');
  if (storageClass?.provisioner !== PROVISIONER || context.volumes.get(name)) return;
  const node = await chooseNode(context, claim, storageClass);
  if (node === undefined) return;
  refuseUnsupported(claim);

  const size = bytesOf(requestOf(claim)) < bytesOf(SMALLEST_XFS) ? SMALLEST_XFS : requestOf(claim);
  await context.disks.create(name, bytesOf(size));
  const body: V1PersistentVolume = {
    metadata: { name, annotations: { [PROVISIONED_BY]: PROVISIONER }, finalizers: [FINALIZER] },
    spec: {
      accessModes: claim.spec?.accessModes ?? [],
      capacity: { storage: size },
      claimRef: { apiVersion: 'v1', kind: 'PersistentVolumeClaim', ...keyOf(claim), uid: claim.metadata?.uid ?? '' },
      local: { path: context.disks.mountPoint(name) },
      nodeAffinity: {
        required: {
          nodeSelectorTerms: [
            { matchExpressions: [{ key: 'kubernetes.io/hostname', operator: 'In', values: [node] }] },
          ],
        },
      },
      persistentVolumeReclaimPolicy: storageClass.reclaimPolicy ?? 'Delete',
      storageClassName: storageClass.metadata?.name ?? '',
    },
  };
  await context.core.createPersistentVolume({ body });
}

function refuseUnsupported({ spec }: V1PersistentVolumeClaim): void {
  if (spec?.volumeMode === 'Block') throw new Error('block volumes are not supported');
  if (spec?.selector) throw new Error('selectors are not supported');
  if (spec?.dataSourceRef) throw new Error('data sources are not supported');
}

async function chooseNode(
  context: Context,
  claim: V1PersistentVolumeClaim,
  storageClass: V1StorageClass,
): Promise<string | undefined> {
  if (storageClass.volumeBindingMode === 'WaitForFirstConsumer') {
    return claim.metadata?.annotations?.['volume.kubernetes.io/selected-node'];
  }
  const { items } = await context.core.listNode();
  return items.length === 0 ? undefined : items[randomInt(items.length)]?.metadata?.name;
}
