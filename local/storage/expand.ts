import type { V1PersistentVolume, V1PersistentVolumeClaim } from '@kubernetes/client-node';
import { bytesOf, type Context, isOurs, keyOf, requestOf, STRATEGIC_MERGE } from './context.ts';

const PENDING = 'FileSystemResizePending';
/** On a volume whose resize is pending: the pods that had it mounted when the resize was asked for. */
const MOUNTED_BY = 'howdah.local/mounted-by';

/** Grows a bound claim's volume to the size that it requests. */
export async function expand(context: Context, claim: V1PersistentVolumeClaim): Promise<void> {
  const name = claim.spec?.volumeName ?? '';
  const volume = context.volumes.get(name);
  const storage = requestOf(claim);
  if (!volume || !isOurs(volume) || bytesOf(storage) <= bytesOf(claim.status?.capacity?.['storage'])) return;

  const needsRemount = context.classes.get(claim.spec?.storageClassName ?? '')?.parameters?.['expansion'] === 'remount';
  if (needsRemount && !(await hasBeenRemounted(context, claim, volume))) return;

  await context.disks.grow(name, bytesOf(storage));
  // Only now: a kubelet that sees a volume larger than its claim reports the resize as finished.
  await context.core.patchPersistentVolume({ name, body: { spec: { capacity: { storage } } } }, STRATEGIC_MERGE);
  await patchStatus(context, claim, { capacity: { storage }, conditions: [{ type: PENDING, $patch: 'delete' }] });
}

/** Marks the claim as pending the first time, and from then on waits for a pod that is new since. */
async function hasBeenRemounted(
  context: Context,
  claim: V1PersistentVolumeClaim,
  volume: V1PersistentVolume,
): Promise<boolean> {
  const name = volume.metadata?.name ?? '';
  const pods = await podsUsing(context, claim);
  if (claim.status?.conditions?.some(({ type }) => type === PENDING)) {
    // The cached volume may be older than the claim's condition.
    const { metadata } = await context.core.readPersistentVolume({ name });
    const before = metadata?.annotations?.[MOUNTED_BY]?.split(',') ?? [];
    return pods.length > 0 && !pods.some((uid) => before.includes(uid));
  }
  const annotations = { [MOUNTED_BY]: pods.join(',') };
  await context.core.patchPersistentVolume({ name, body: { metadata: { annotations } } }, STRATEGIC_MERGE);
  const message = 'Waiting for user to (re-)start a pod to finish file system resize of volume on node.';
  await patchStatus(context, claim, {
    conditions: [{ type: PENDING, status: 'True', message, lastTransitionTime: new Date().toISOString() }],
  });
  return false;
}

async function podsUsing(context: Context, claim: V1PersistentVolumeClaim): Promise<string[]> {
  const { name, namespace } = keyOf(claim);
  const fieldSelector = 'spec.nodeName!=,status.phase!=Succeeded,status.phase!=Failed';
  const { items } = await context.core.listNamespacedPod({ namespace, fieldSelector });
  return items
    .filter((pod) => pod.spec?.volumes?.some((volume) => volume.persistentVolumeClaim?.claimName === name))
    .map((pod) => pod.metadata?.uid ?? '');
}

async function patchStatus(context: Context, claim: V1PersistentVolumeClaim, status: object): Promise<void> {
  const body = { metadata: { resourceVersion: claim.metadata?.resourceVersion }, status };
  await context.core.patchNamespacedPersistentVolumeClaimStatus({ ...keyOf(claim), body }, STRATEGIC_MERGE);
}
