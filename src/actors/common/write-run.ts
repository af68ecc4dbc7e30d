import { annotations } from '../../api/common/names.ts';
import type { Reference } from '../../api/common/objects.ts';
import type { CommonOperationStatus } from '../../api/common/operation.ts';
import { resultOf, type RunStatus } from '../../api/common/run.ts';
import { type Command, type CommonActor, type CommonOutcome, type CommonTools, done } from './actor.ts';

export type WriteOperation = Command<'WriteOperation', { target: Reference; changes: CommonOperationStatus }>;
export type WriteBackup = Command<'WriteBackup', { target: Reference; changes: RunStatus }>;

async function writeRun(
  { target, changes }: WriteOperation | WriteBackup,
  { kube }: CommonTools,
): Promise<CommonOutcome> {
  // First, so that no run is ever seen to have ended without it.
  if (changes.finishedAt)
    await kube.patch(target, { metadata: { annotations: { [annotations.result]: resultOf(target, changes) } } });
  await kube.patchStatus(target, changes);
  return done;
}

export const WriteOperation: CommonActor<WriteOperation> = { type: 'WriteOperation', run: writeRun };
export const WriteBackup: CommonActor<WriteBackup> = { type: 'WriteBackup', run: writeRun };
