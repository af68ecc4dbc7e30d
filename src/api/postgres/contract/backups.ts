import { z } from 'zod';
import { statusProblem } from '../backup-status.ts';

/** What the operator stores with a backup, and gets back with it. */
export const backupRecord = z.object({
  uid: z.string().describe('That of the PostgresBackup.'),
  name: z.string().optional().describe("Since version 2. The PostgresBackup's."),
  dataID: z.string().optional(),
  schedule: z.string().optional(),
  shape: z.record(z.string(), z.unknown()).optional(),
});

/** A backup as the image describes it. Times are seconds since 1970. */
export const foundBackup = z.object({
  ...backupRecord.partial().shape,
  id: z.string(),
  type: z.string(),
  started: z.number(),
  finished: z.number(),
  sizeBytes: z.number(),
  storedBytes: z.number(),
  version: z.number().optional().describe("PostgreSQL's major version."),
  walFrom: z.string().optional(),
  walTo: z.string().optional(),
  endLSN: z.string().optional(),
  corrupt: z.boolean().optional().describe('Pages failed their checksums.'),
  archive: z.string().optional().describe('Differs for each system identifier that the repository has been used for.'),
  databases: z.array(z.string()).optional().describe('Those in a logical backup.'),
});
export type FoundBackup = z.output<typeof foundBackup>;

export const backupList = z.array(foundBackup);

const contents = z.object({
  backups: backupList,
  gaps: z.array(z.object({ resumesAt: z.string(), from: z.number(), to: z.number() })),
  progress: z.object({ wal: z.string(), closed: z.number() }).nullish(),
  timelines: z
    .array(z.number())
    .optional()
    .describe('Since version 2. Those in the archive, and those kept out of it.'),
});
export type Contents = z.output<typeof contents>;

export const survey = z.object({
  problem: statusProblem.optional(),
  contents: contents.optional(),
  dropped: z.number().describe('How many segments were given up since one last arrived.'),
});
export type Survey = z.output<typeof survey>;
