import { z } from 'zod';
import { digest } from '../../lib/digest.ts';
import { statusProblem } from '../common/cluster-status.ts';
import type { Import } from './source-spec.ts';

export const importedDatabase = z.object({
  name: z.string().describe('Its name.'),
  slot: z.string().describe('Its replication slot, on the side that sends.'),
  isStreaming: z.boolean().describe('The side that receives is connected.'),
  tables: z.int().optional().describe('How many tables are followed.'),
  tablesCopied: z.int().optional().describe('How many of those have had their first copy.'),
  lagBytes: z.number().optional().describe('The WAL whose changes have yet to be applied.'),
  heldBytes: z.number().optional().describe('The WAL that the side which sends keeps for it.'),
});

export const importTask = z.object({
  id: z.string().describe('The UID of the operation.'),
  phase: z.enum(['running', 'succeeded', 'failed']).describe('How far it has come.'),
  message: z.string().describe('What it does, or how it ended.'),
});

const verification = z.object({
  finishedAt: z.string().describe('When it ended.'),
  durationSeconds: z.int().describe('How long it took.'),
  tables: z.int().describe('How many tables it compared.'),
  differing: z.array(z.string()).describe('The first 50 that differ.'),
});

export const importStatus = z.object({
  stage: z
    .enum(['copying', 'following', 'cuttingOver', 'cleaningUp', 'reversing', 'ended'])
    .describe('Applications can connect from `cleaningUp` on.'),
  prefix: z.string().describe('The names of the slots, publications and subscriptions begin with it.'),
  connectionSecret: z.string().optional().describe('The last that the spec named, which the clean-up needs.'),
  databases: z.array(importedDatabase).optional().describe('Refreshed every 10 s.'),
  schemaChanges: z.array(z.string()).optional().describe('The first 50 that the side which receives lacks.'),
  verifying: z.string().optional().describe('How far the verification that is under way has come.'),
  verification: verification.optional().describe('The result of the last verification.'),
  task: importTask.optional().describe('The work for the last Cutover or Verify.'),
  reopenSQL: z.string().optional().describe('Opens the source again. A cut-over gives it before it closes the source.'),
  warnings: z.array(z.string()).optional().describe('What the end of the import could not do.'),
  problem: statusProblem.optional().describe('What holds it up.'),
});
export type ImportStatus = z.output<typeof importStatus>;

interface Importing {
  uid: string;
  spec: { source?: { import?: Import } };
  status: { import?: ImportStatus };
}

/** Applications are kept out. */
export const isClosedForImport = ({ status }: Pick<Importing, 'status'>): boolean =>
  ['copying', 'following', 'cuttingOver'].includes(status.import?.stage ?? '');

/** Either side may have slots for the other. */
export const isImporting = ({ status }: Pick<Importing, 'status'>): boolean =>
  !!status.import && status.import.stage !== 'ended';

/** The spec's import, if that is to follow its source. */
export const wantedImport = ({ spec }: Pick<Importing, 'spec'>): Import | undefined =>
  spec.source?.import?.follow ? spec.source.import : undefined;

export const importPrefix = ({ uid, status }: Importing): string =>
  status.import?.prefix ?? `howdah_${digest(uid).slice(0, 8)}`;

/** The status with which a first copy begins. */
export const copyingStatus = (cluster: Importing): ImportStatus => ({
  stage: 'copying',
  prefix: importPrefix(cluster),
  connectionSecret: wantedImport(cluster)?.connectionSecret,
});
