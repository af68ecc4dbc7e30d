import { z } from 'zod';
import { statusProblem } from '../../common/cluster-status.ts';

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
  parts: z.array(z.number()).optional().describe('Since version 2. How many files each of those has.'),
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

const backlog = z.object({
  segments: z.number(),
  bytes: z.number(),
  waitedSeconds: z.number().describe('For how long the oldest has.'),
  bytesPerSecond: z.number().describe('How quickly it has grown lately. Below zero, it shrinks.'),
  freeBytes: z.number(),
  roomBytes: z.number().describe('How much more it may grow before it is given up.'),
});
export type Backlog = z.output<typeof backlog>;

export const survey = z.object({
  problem: statusProblem.optional(),
  contents: contents.optional(),
  dropped: z.number().describe('How many segments were given up since one last arrived.'),
  backlog: backlog.optional().describe('Since version 2. The WAL that waits for this repository.'),
  isUnfinished: z.boolean().optional().describe('Since version 2. The repository is still being read.'),
  ageSeconds: z.number().optional().describe('Since version 2. An earlier survey began to read it, this long ago.'),
});
export type Survey = z.output<typeof survey>;

/** Since version 2. This field of Patroni's member record is true while a former primary has WAL to archive. */
export const hasLeftovers = z.boolean();

/** Since version 2. The field beside it names the repositories that lack some of it, and that it has not long failed to reach. */
export const leftoversFor = z.array(z.string());
