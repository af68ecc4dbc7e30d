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

/** Why an instance is not as it should be, in the words of whatever fails. */
export interface Diagnosis {
  /** Kubernetes's last warning about its pod, workload or claim. */
  warning?: { reason: string; message: string };
  /** The last error in its log. */
  logged?: string;
}

/** What a command that is polled may find out. */
export interface Findings {
  task?: TaskState;
  diagnosis?: Diagnosis;
  /** How a replica's WAL differs from its primary's. */
  divergence?: string;
}

/** The last result of a command that is polled. It is not saved: a restarted operator polls again. */
export interface PollResult extends Findings {
  at: number;
  /** Of the command's inputs. */
  version: string;
  /** When this version was first polled. */
  since: number;
  /** The command has been run again, and has not succeeded. */
  isPolledAgain?: boolean;
}
