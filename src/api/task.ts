import { z } from 'zod';
import type { StoredBackup } from './backup-status.ts';
import type { Restore } from './restore-spec.ts';
import type { Import, Standby } from './source-spec.ts';
import { timestamp } from './time.ts';

/** A backup as the image describes it. */
export const foundBackup = z.object({
  id: z.string(),
  type: z.string(),
  started: z.number(),
  finished: z.number(),
  sizeBytes: z.number(),
  storedBytes: z.number(),
  walFrom: z.string().optional(),
  walTo: z.string().optional(),
  /** Differs for each system identifier that the repository has been used for. */
  archive: z.string().optional(),
  dataID: z.string().optional(),
  shape: z.record(z.string(), z.unknown()).optional(),
});
export type FoundBackup = z.output<typeof foundBackup>;

export function storedBackupOf(found: FoundBackup): StoredBackup {
  const { started, finished, archive: _, dataID: __, ...rest } = found;
  return { ...rest, startedAt: timestamp(started * 1000), finishedAt: timestamp(finished * 1000) };
}

/** Long work that runs detached, in a container. */
export const taskState = z.object({
  /** It holds where it could go on, but must first be told to. */
  phase: z.enum(['absent', 'running', 'holding', 'succeeded', 'failed']),
  message: z.string().default(''),
  cause: z.string().optional(),
  result: z
    .object({
      backup: foundBackup.optional(),
      archive: z.string().optional(),
      systemID: z.string().optional(),
      warnings: z.array(z.string()).optional(),
    })
    .optional(),
});
export type TaskState = z.output<typeof taskState>;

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
