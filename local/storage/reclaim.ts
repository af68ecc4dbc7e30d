import type { V1PersistentVolume } from '@kubernetes/client-node';
import { type Context, FINALIZER, isOurs, STRATEGIC_MERGE } from './context.ts';

/** Deletes a released volume if its policy says so, and the disk of any volume that is being deleted. */
export async function reclaim(context: Context, volume: V1PersistentVolume): Promise<void> {
  const { name = '', deletionTimestamp, finalizers, resourceVersion = '' } = volume.metadata ?? {};
  const phase = volume.status?.phase;
  if (!isOurs(volume) || phase === 'Bound') return;

  if (deletionTimestamp) {
    if (!finalizers?.includes(FINALIZER)) return;
    await context.disks.destroy(name);
    const body = { metadata: { '$deleteFromPrimitiveList/finalizers': [FINALIZER] } };
    await context.core.patchPersistentVolume({ name, body }, STRATEGIC_MERGE);
  } else if (phase === 'Released' && volume.spec?.persistentVolumeReclaimPolicy === 'Delete') {
    await context.core.deletePersistentVolume({ name, body: { preconditions: { resourceVersion } } });
  }
}
