import { z } from 'zod';
import { statusProblem } from '../common/cluster-status.ts';
import { passthrough } from '../common/fields.ts';
import { versionedImage } from './major-version.ts';

export const MAX_LISTED_BACKUPS = 20;

const text = (description: string): z.ZodOptional<z.ZodString> => z.string().optional().describe(description);

export const storedBackup = z.object({
  id: z.string().describe('What `backup` takes in a restore.'),
  type: z.string().describe('`full`, `differential`, `incremental` or `logical`.'),
  startedAt: z.string().describe('When it began.'),
  finishedAt: z.string().describe('When it ended.'),
  sizeBytes: z.number().describe('The size of the data.'),
  storedBytes: z.number().describe('What it added to the repository.'),
  walFrom: text('The first WAL segment that it needs.'),
  walTo: text('The last.'),
  shape: passthrough.optional().describe("The cluster's `version`, `instances`, `resources` and `storage` then."),
});
export type StoredBackup = z.output<typeof storedBackup>;

const gap = z.object({
  from: text('The archive is whole up to this time.'),
  to: text('When archiving went on. Unset while WAL is being dropped.'),
});

const backlog = z.object({
  segments: z.int().describe('How many segments wait.'),
  bytes: z.number().describe('Their size.'),
  diskFullAt: text("When they would fill the primary's disk, at the rate of the last five minutes."),
});

export const repositoryStatus = z.object({
  name: z.string().describe("The repository's name."),
  key: z.string().describe('A hash of the settings that this entry speaks of.'),
  problem: statusProblem.optional().describe('Why WAL does not reach it.'),
  backlog: backlog.optional().describe('The WAL that waits for it, once some has waited for 10 s.'),
  lastArchivedWAL: text('The newest segment there.'),
  recoverableFrom: text('The earliest time of the newest unbroken stretch that can be restored.'),
  recoverableTo: text('Its latest: every commit before it is archived.'),
  gaps: z.array(gap).optional().describe('Stretches whose WAL is missing. No restore can cross one.'),
  strayTimelines: z
    .array(z.int())
    .optional()
    .describe('Timelines that a replica started when it was promoted by hand. No restore follows one unasked.'),
  needsFullBackup: z.boolean().optional().describe("No backup leads to today's data, so one is being taken."),
  backupCount: z.int().optional().describe('How many backups it holds.'),
  backups: z.array(storedBackup).optional().describe(`The newest ${MAX_LISTED_BACKUPS}, oldest first.`),
});
export type RepositoryStatus = z.output<typeof repositoryStatus>;

export const describeStrayTimeline = (repository: string, timeline: number): string =>
  `The repository ${repository} was sent timeline ${timeline}, which this cluster never served, as when a replica is promoted by hand. Restores leave it out`;

export const drillStatus = z.object({
  operation: z.string().describe('The UID of its operation.'),
  phase: z.enum(['Succeeded', 'Failed']).describe('How it ended.'),
  message: z.string().describe('What it restored, or what was wrong.'),
  finishedAt: z.string().describe('When it ended.'),
  durationSeconds: z.int().describe('How long it took.'),
});

export const sourceStatus = z.object({
  phase: z.enum(['Running', 'Succeeded', 'Failed']).describe('How far it has come.'),
  message: z.string().describe('Where the data came from, or why it did not.'),
  cause: text('Why it failed, in one word.'),
  warnings: z.array(z.string()).optional().describe('What needs a look, such as a collation that differs.'),
  archive: text('The archive that the data was restored from.'),
  startedAt: z.string().describe('When the last attempt began.'),
  finishedAt: text('When it ended.'),
  instance: text('The instance whose volume is filled.'),
  key: text('A hash of the source.'),
  copied: z.boolean().optional().describe('The files have come over SSH.'),
});
export type SourceStatus = z.output<typeof sourceStatus>;

export const RESTORE_STAGES = ['filling', 'stopping', 'finishing', 'swapping', 'starting', 'ending'] as const;

export const restoreStatus = z.object({
  operation: z.string().describe('The UID of its operation.'),
  stage: z.enum(RESTORE_STAGES).describe('Until `swapping`, the old data can still be gone back to.'),
  instance: z.string().describe('The instance that gets the restored volume.'),
  generation: z.int().describe('That of the new volumes.'),
  timeline: z.int().optional().describe('The highest that the old data has been on.'),
  wasServing: z
    .boolean()
    .optional()
    .describe('The old data had a primary when the restore began, or when it was stopped.'),
  releasesLock: z.boolean().optional().describe('Its image lets go of the lock after any clean stop, however slow.'),
  otherVersion: versionedImage.optional().describe("The backup's, if that is not the cluster's."),
  failure: text('Why it was given up.'),
});
export type RestoreStatus = z.output<typeof restoreStatus>;

export const standbyStatus = z.object({
  streaming: z.boolean().describe('Whether it streams. Otherwise it reads the archive.'),
  lagBytes: z.number().optional().describe('WAL that the primary, or else the archive, has and it has not replayed.'),
  replayedLSN: z.string().describe('How far it has replayed.'),
  replayedCommitAt: text('When the last commit that it has replayed was made.'),
  problem: statusProblem.optional().describe('What keeps it from following.'),
});
export type StandbyStatus = z.output<typeof standbyStatus>;
