import { addressOf, type Manifest } from '../../api/common/objects.ts';
import type { ClusterResource } from '../../api/postgres/cluster.ts';
import { collectionPath, hasStatus, objectPath } from '../../kube/connection.ts';
import { follow, type Progress } from '../follow.ts';
import type { Session } from '../session.ts';

function progressOf({ status = {}, metadata }: ClusterResource): Progress {
  const { state, step, source, conditions = [] } = status;
  const holds = (type: string): boolean => conditions.some((each) => each.type === type && each.status === 'True');
  if (metadata.deletionTimestamp) throw new Error('the scratch copy is being deleted. Try again once it has gone');
  if (holds('Available')) return { done: true };
  if (source?.phase === 'Failed') throw new Error(`the scratch copy could not be restored: ${source.message}`);
  if (state === 'Failed' || holds('Stalled')) throw new Error(`the scratch copy could not be restored: ${step}`);
  return { step, done: false };
}

/** One that an earlier attempt has left is used again. */
export async function createScratchCopy({ connection, namespace }: Session, body: Manifest): Promise<void> {
  await connection
    .json({ method: 'POST', path: collectionPath(body.kind, namespace), body })
    .catch((error: unknown) => {
      if (!hasStatus(error, 409)) throw error;
    });
}

export function awaitScratchCopy(
  { connection }: Session,
  manifest: Manifest,
  timeout: number,
): Promise<ClusterResource> {
  const read = (): Promise<ClusterResource> => connection.json({ path: objectPath(addressOf(manifest)) });
  return follow(read, progressOf, { wait: true, timeout });
}

export async function removeScratchCopy({ connection }: Session, scratch: ClusterResource): Promise<void> {
  const body = { preconditions: { uid: scratch.metadata.uid } };
  await connection.json({ method: 'DELETE', path: objectPath(addressOf(scratch)), body });
}
