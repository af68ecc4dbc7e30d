import { holds } from '../../api/common/cluster-status.ts';
import { addressOf, type Manifest } from '../../api/common/objects.ts';
import type { ClusterResource } from '../../api/postgres/cluster.ts';
import { collectionPath, objectPath } from '../../kube/connection.ts';
import { getObject } from '../../kube/read.ts';
import { follow, type Progress } from '../follow.ts';
import type { Session } from '../session.ts';

function progressOf({ status = {}, metadata }: ClusterResource): Progress {
  const { state, step, source } = status;
  if (metadata.deletionTimestamp) throw new Error('somebody has deleted the scratch copy');
  if (holds(status, 'Available')) return { done: true };
  if (source?.phase === 'Failed') throw new Error(`the scratch copy could not be restored: ${source.message}`);
  if (state === 'Failed' || holds(status, 'Stalled'))
    throw new Error(`the scratch copy could not be restored: ${step}`);
  return { step, done: false };
}

/** One that an earlier attempt has left is used again, unless its restore has failed. */
export async function createScratchCopy(session: Session, body: Manifest): Promise<void> {
  const { connection, namespace } = session;
  const read = async (): Promise<{ found?: ClusterResource }> => ({
    found: await getObject(connection, addressOf(body)),
  });
  const { found } = await read();
  if (found && !found.metadata.deletionTimestamp && found.status?.source?.phase !== 'Failed') return;
  if (found && !found.metadata.deletionTimestamp) await removeScratchCopy(session, found);
  await follow(read, (now) => ({ step: 'Waiting for the last scratch copy to go', done: !now.found }), { wait: true });
  await connection.json({ method: 'POST', path: collectionPath(body.kind, namespace), body });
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
