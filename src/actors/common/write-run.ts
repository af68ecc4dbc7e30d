import { annotations } from '../../api/common/names.ts';
import type { Reference } from '../../api/common/objects.ts';
import type { CommonOperationStatus } from '../../api/common/operation.ts';
import { resultOf, type RunStatus } from '../../api/common/run.ts';
import { timestamp } from '../../lib/time.ts';
import { type Command, type CommonActor, type CommonOutcome, type CommonTools, done } from './actor.ts';

export type WriteOperation = Command<'WriteOperation', { target: Reference; changes: CommonOperationStatus }>;
export type WriteBackup = Command<'WriteBackup', { target: Reference; changes: RunStatus }>;

async function writeRun(
  { target, changes }: Pick<WriteOperation | WriteBackup, 'target' | 'changes'>,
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

/** For an actor that finds that its operation cannot be done. */
export async function failOperation(target: Reference, message: string, tools: CommonTools): Promise<CommonOutcome> {
  const { now, resource } = tools.observation;
  await writeRun({ target, changes: { phase: 'Failed', message, finishedAt: timestamp(now) } }, tools);
  await tools.kube.postEvent(resource, {
    type: 'Warning',
    reason: 'OperationFailed',
    message: `${target.name}: ${message}`,
  });
  return done;
}
