import { annotations } from '../../api/common/names.ts';
import type { Reference } from '../../api/common/objects.ts';
import { resultOf } from '../../api/common/run.ts';
import type { BackupStatus } from '../../api/postgres/backup.ts';
import type { OperationStatus } from '../../api/postgres/operation.ts';
import { type Command, done } from '../common/actor.ts';
import type { Actor, Outcome, Tools } from './actor.ts';

export type WriteOperation = Command<'WriteOperation', { target: Reference; changes: OperationStatus }>;
export type WriteBackup = Command<'WriteBackup', { target: Reference; changes: BackupStatus }>;

async function writeRun({ target, changes }: WriteOperation | WriteBackup, { kube }: Tools): Promise<Outcome> {
  // First, so that no run is ever seen to have ended without it.
  if (changes.finishedAt)
    await kube.patch(target, { metadata: { annotations: { [annotations.result]: resultOf(target, changes) } } });
  await kube.patchStatus(target, changes);
  return done;
}

export const WriteOperation: Actor<WriteOperation> = { type: 'WriteOperation', run: writeRun };
export const WriteBackup: Actor<WriteBackup> = { type: 'WriteBackup', run: writeRun };
