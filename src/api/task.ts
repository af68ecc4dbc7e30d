import { type StoredBackup, storedBackup } from './backup-status.ts';
import type { FoundBackup } from './contract/backups.ts';
import type { TaskState } from './contract/tasks.ts';
import type { Restore } from './restore-spec.ts';
import type { Import, Standby } from './source-spec.ts';
import { timestamp } from './time.ts';

export { type FoundBackup, foundBackup } from './contract/backups.ts';
export { type TaskState, taskState } from './contract/tasks.ts';

export function storedBackupOf(found: FoundBackup): StoredBackup {
  const [startedAt, finishedAt] = [timestamp(found.started * 1000), timestamp(found.finished * 1000)];
  return storedBackup.parse({ ...found, startedAt, finishedAt });
}

export interface TaskAddress {
  /** An instance, or a scratch pod. */
  instance: string;
  /** A task with this ID is started only once in a container. */
  task: string;
}

/** Where data comes from. */
export type Origin = { restore: Restore } | { import: Import } | { standby: Standby } | { copied: string };

/** What a command found out, and when. Notes are not saved: a restarted operator looks again. */
export interface Note {
  at: number;
  /** What it speaks of. */
  of: string;
  /** When `of` was first noted. */
  since: number;
  /** The question has been put again, and not answered. */
  isAskedAgain?: boolean;
  task?: TaskState;
}
