import { z } from 'zod';
import { backupRecord, foundBackup } from './backups.ts';
import { describedRepository, login } from './files.ts';
import { followSettings } from './import.ts';

export const backupRequest = z.object({
  kind: z.literal('backup'),
  repository: z.string().describe('Its name in remotes.json.'),
  type: z.enum(['full', 'differential', 'incremental', 'logical']),
  record: backupRecord,
  expire: z.boolean(),
  once: z.boolean().optional().describe("Since version 2. A stored backup with the record's name stands for it."),
  fromStandby: z.boolean().optional().describe('Since version 2. It runs on a standby, and reads the files there.'),
});

export const purgeRequest = z.object({ kind: z.literal('purge'), locations: z.array(z.string()) });

const target = z.object({
  time: z.string().optional().describe('As in RFC 3339.'),
  lsn: z.string().optional(),
  xid: z.union([z.string(), z.number()]).optional(),
  name: z.string().optional(),
  endOfBackup: z.boolean().optional(),
  exclusive: z.boolean().optional(),
  timeline: z.union([z.enum(['latest', 'current']), z.number()]).optional(),
});

const scratchServer = {
  conf: z.string().describe('Lines of postgresql.conf.'),
  prepared: z.number().describe('max_prepared_transactions.'),
  initdb: z.array(z.string()),
  jobs: z.number().optional().describe('Since version 2. How many processes move data at once.'),
};

const fromRepository = {
  repository: describedRepository,
  backup: z.string().describe('latest, oldest, or an ID.'),
  target: target.optional(),
  ifEmpty: z.enum(['fail', 'initialize']).optional(),
  served: z
    .object({ timeline: z.number(), systemID: z.string() })
    .optional()
    .describe('Since version 2. The timeline that the cluster last served, and of which data.'),
};

const fill = {
  kind: z.literal('fill'),
  ...scratchServer,
  hold: z.boolean().describe('It is a restore in place, which waits for `proceed` before it starts a timeline.'),
  awaitSegment: z.string().optional().describe('The segment that the primary has just closed.'),
};
const databases = z.array(z.string()).optional();

/** One alternative for each source of data. */
export const fillRequest = z.union([
  z.object({
    ...fill,
    ...fromRepository,
    standby: z.boolean().optional(),
    logical: z.boolean().optional(),
    databases,
  }),
  z.object({ ...fill, connection: login, databases, follow: followSettings.optional().describe('Since version 2.') }),
  z.object({ ...fill, primary: login, standby: z.literal(true) }),
  z.object({ ...fill, copied: z.string().describe('Where the files that howdah-receive took in came from.') }),
]);

export const drillRequest = z.object({
  kind: z.literal('drill'),
  ...scratchServer,
  ...fromRepository,
  query: z.string().optional(),
  database: z.string().optional(),
});

const pinned = z.record(z.string(), z.array(z.string())).describe('By database, the extensions that are not updated.');

/** Since version 2. */
export const upgradeRequest = z.object({
  kind: z.literal('upgrade'),
  from: z.number().describe('The major version of the data.'),
  conf: scratchServer.conf,
  oldConf: z.string().describe('All of postgresql.conf for the copy, while it is of the old version.'),
  prepared: scratchServer.prepared,
  jobs: z.number(),
  primary: z.object({ hosts: z.array(z.string()), port: z.number(), applicationName: z.string() }),
  dataBytes: z.number(),
  slots: z.array(z.object({ name: z.string(), database: z.string(), plugin: z.string() })),
  pinned,
  round: z.number(),
  isRehearsal: z.boolean(),
  query: z.string().optional(),
  database: z.string().optional(),
});

/** Since version 2. */
export const followUpRequest = z.object({ jobs: z.number(), pinned });

/** What a restore in place or an upgrade is told of the old data, once the instances have stopped. */
export const proceedRequest = z.object({
  timeline: z.number().optional(),
  lsn: z.number().optional(),
  wasServing: z.boolean().optional(),
  round: z.number().optional().describe('Since version 2. A new number has an upgrade check its copy again.'),
  lastRecord: z.string().optional().describe("Since version 2. The position of the primary's last checkpoint."),
});

/** Long work that runs detached, in a container. */
export const taskState = z.object({
  phase: z.enum(['absent', 'running', 'holding', 'succeeded', 'failed']),
  id: z.string().optional(),
  pid: z.number().optional(),
  message: z.string().default(''),
  cause: z.string().optional(),
  waitedSeconds: z.number().optional().describe('Since version 2. How long `show` has waited for it to end.'),
  result: z
    .object({
      backup: foundBackup.optional(),
      archive: z.string().optional(),
      systemID: z.string().optional(),
      warnings: z.array(z.string()).optional(),
      obstacles: z.array(z.string()).optional().describe('Since version 2. What is in the way of an upgrade.'),
      round: z.number().optional().describe('Since version 2. The check that found those.'),
      convertSeconds: z.number().optional().describe('Since version 2. From the promotion of the copy to its upgrade.'),
    })
    .optional(),
});
export type TaskState = z.output<typeof taskState>;
