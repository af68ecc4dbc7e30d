import { type StoredBackup, storedBackup } from '../../api/postgres/backup-status.ts';
import type { FoundBackup } from '../../api/postgres/contract/backups.ts';
import type { TaskState } from '../../api/postgres/contract/tasks.ts';
import type { RestoreSpec } from '../../api/postgres/restore-spec.ts';
import type { Import, Standby } from '../../api/postgres/source-spec.ts';
import { timestamp } from '../../lib/time.ts';
import type { CommonFindings, CommonPollResult } from '../common/poll-result.ts';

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

export interface Findings extends CommonFindings {
  task?: TaskState;
  /** How a replica's WAL differs from its primary's. */
  divergence?: string;
}

export type PollResult = CommonPollResult & Findings;
