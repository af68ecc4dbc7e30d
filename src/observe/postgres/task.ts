import { type StoredBackup, storedBackup } from '../../api/postgres/backup-status.ts';
import type { FoundBackup } from '../../api/postgres/contract/backups.ts';
import type { TaskState } from '../../api/postgres/contract/tasks.ts';
import type { RestoreSpec } from '../../api/postgres/restore-spec.ts';
import type { Import, Standby } from '../../api/postgres/source-spec.ts';
import { timestamp } from '../../lib/time.ts';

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
export type Origin = { restore: RestoreSpec } | { import: Import } | { standby: Standby } | { copied: string };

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
