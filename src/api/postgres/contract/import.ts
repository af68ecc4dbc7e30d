import { z } from 'zod';
import { statusProblem } from '../../common/cluster-status.ts';
import { importedDatabase, importTask } from '../import-status.ts';
import { login } from './files.ts';

// All since version 2.

const systemID = z
  .string()
  .optional()
  .describe('That of the data so far. The slots of single tables are named after it.');

export const followSettings = z.object({
  systemID,
  prefix: z.string().describe('For the names of what is made on the source.'),
  workers: z.number().describe('How many logical replication workers this cluster can run.'),
});

export const importCheckRequest = z.object({
  connection: login,
  databases: z.array(z.string()).optional(),
  follow: followSettings,
});

export const importFindings = z.object({
  databases: z.array(z.string()),
  obstacles: z.array(z.string()),
  warnings: z.array(z.string()),
});
export type ImportFindings = z.output<typeof importFindings>;

const connection = login.optional().describe('Without it, the last one is used.');

export const followRequest = z.object({
  connection,
  reopenSQL: z.string().optional().describe('As status has it. A cut-over waits until that is what it has told.'),
  end: z.boolean().describe('The import is given up, or the way back is.'),
  task: z
    .object({
      id: z.string(),
      kind: z.enum(['verify', 'cutover']),
      deadlineSeconds: z.number(),
      recopy: z.boolean().optional(),
      reverse: z.object({ host: z.string(), port: z.string(), target_session_attrs: z.string() }).optional(),
    })
    .optional(),
});
export type FollowRequest = z.output<typeof followRequest>;

export const dropRequest = z.object({
  connection,
  prefix: z.string(),
  systemID,
  othersOnly: z.boolean().optional().describe('The attempt that the data came from goes on.'),
});

/** It is empty until there is something to tell. */
export const importReport = z.object({
  stage: z.enum(['copying', 'following', 'closing', 'decided', 'opened', 'reversing', 'ended']).optional(),
  ageSeconds: z.number().optional(),
  prefix: z.string().optional().describe('Absent if the data has never followed a source.'),
  databases: z.array(importedDatabase).optional(),
  schemaChanges: z.array(z.string()).optional(),
  verifying: z.string().optional(),
  verification: z
    .object({
      finished: z.number(),
      seconds: z.number(),
      tables: z.number(),
      differing: z.array(z.string()),
      timeline: z.string(),
    })
    .optional(),
  task: importTask.optional(),
  reopenSQL: z.string().optional(),
  isLeftOnSource: z.boolean().optional().describe('It ended while the source could not be reached.'),
  warnings: z.array(z.string()).optional(),
  problem: statusProblem.optional(),
});
export type ImportReport = z.output<typeof importReport>;
