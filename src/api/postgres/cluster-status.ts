import { z } from 'zod';
import { commonStatus } from '../common/cluster-status.ts';
import { monitoringStatus } from '../common/monitoring-spec.ts';
import { drillStatus, repositoryStatus, restoreStatus, sourceStatus, standbyStatus } from './backup-status.ts';
import { importStatus } from './import-status.ts';
import { versionStatus } from './upgrade-status.ts';

const database = z.object({
  name: z.string().describe('Its name.'),
  origin: z.enum(['default', 'manifest', 'infrastructure', 'team']).describe('What defines it.'),
  problem: z.string().optional().describe('Why it is not as defined.'),
});

const role = database.extend({
  secret: z.string().optional().describe('The Secret that logs in as it.'),
  connectionLimit: z.int().optional().describe('The one that Howdah has set, and lifts when the spec has none.'),
});
export type RoleStatus = z.output<typeof role>;

export const hostRole = z.enum(['instance', 'readReplica', 'witness']);

/** A host that has passed its check. Everything else goes by these, so a mistyped edit removes no member. */
const admittedHost = z.object({
  name: z.string().describe("The member's name."),
  address: z.string().describe('Its address.'),
  sshPort: z.int().describe("sshd's port."),
  credentialsSecret: z.string().describe('The Secret that logs in there.'),
  role: hostRole.describe('As in the spec.'),
  diskBytes: z.number().describe('The size of the file system of `dataPath`, to two digits.'),
  leaving: z.boolean().optional().describe('The spec no longer has it, and it is being removed.'),
});
export type AdmittedHost = z.output<typeof admittedHost>;

const switchover = z.object({
  from: z.string().optional().describe('The primary before. A failover has none.'),
  to: z.string().describe('The next primary.'),
  reason: z.string().describe('Why.'),
  operation: z.string().optional().describe('The UID of the operation that asked for it.'),
  startedAt: z.string().optional().describe('When it was recorded.'),
  allSynchronous: z.boolean().describe('Every standby is synchronous meanwhile, so that the next primary is.'),
});
export type SwitchoverStatus = z.output<typeof switchover>;

const failedSwitchover = z.object({
  from: z.string().describe('The primary that stayed.'),
  generation: z.int().describe('That of the spec which needs it.'),
  message: z.string().describe('Why it was given up.'),
});

const sourceVolume = z.object({
  instance: z.string().describe('The instance or the scratch pod that reads it.'),
  for: z.string().optional().describe('The UID of the operation that a scratch pod works for.'),
  claimName: z.string().describe('The claim.'),
});

const failingQuery = z.object({
  name: z.string().describe("The query's name."),
  problem: z.string().describe('Why it gives no metrics.'),
});

const monitoring = monitoringStatus.extend({
  failingQueries: z
    .array(failingQuery)
    .optional()
    .describe('Of those that run on the primary, by a trial each minute.'),
});

export const clusterStatus = z.object({
  ...commonStatus.shape,
  hosts: z.array(admittedHost).optional().describe('The hosts that have passed their check.'),
  hostPort: z.int().optional().describe('The last `port` that was found free on the hosts, and so is in force.'),
  hostWarning: z.string().optional().describe('What the hosts cannot give, or what was left on them.'),
  roles: z.array(role).optional().describe('The roles that Howdah manages.'),
  databases: z.array(database).optional().describe('The databases that Howdah manages.'),
  directoryProblem: z.string().optional().describe('Why a team could not be looked up. Nobody is removed meanwhile.'),
  accessVersion: z.string().optional().describe('The roles, databases and Secrets that were last applied.'),
  checks: z
    .record(z.string(), z.string())
    .optional()
    .describe('What each check for drift last went by, so that an operator that starts need not repeat it.'),
  monitoring: monitoring.optional().describe('While monitoring is on.'),
  logTable: z.string().optional().describe('The table of `logTables`, in the database `postgres`, once it is made.'),
  ...versionStatus,
  systemID: z.string().optional().describe("PostgreSQL's system identifier."),
  switchover: switchover.optional().describe('The switchover that is under way.'),
  failedSwitchover: failedSwitchover
    .optional()
    .describe('The last that a change needed, if it was given up. It is tried again.'),
  slots: z
    .array(z.string())
    .optional()
    .describe('Those of `replication.slots`, and removed ones until they are dropped.'),
  replacedVolumes: z
    .array(z.string())
    .optional()
    .describe(
      'The UIDs of the claims that the last failed restore kept. They are deleted if its data starts after all.',
    ),
  divergedVolumes: z
    .array(z.string())
    .optional()
    .describe('The claims of replicas with WAL that the primary lacks. Only an operation rebuilds these.'),
  md5Roles: z
    .array(z.string())
    .optional()
    .describe('Up to ten roles that no pooler can log in, since they have MD5 passwords.'),
  settingsVersion: z.string().optional().describe('The configuration that every running instance has loaded.'),
  lastBackupAt: z.string().optional().describe('When the newest backup in any repository ended.'),
  repositories: z.array(repositoryStatus).optional().describe('What each repository holds. Refreshed every 30 s.'),
  lastDrill: drillStatus.optional().describe('The result of the last drill.'),
  drillFailed: z
    .boolean()
    .optional()
    .describe('What the alert goes by. A drill with a query, a target or a chosen backup leaves it as it is.'),
  source: sourceStatus.optional().describe('Where the data came from, by `source`, `standby` or a restore in place.'),
  import: importStatus.optional().describe('An import that follows its source.'),
  repositoryClaims: z
    .array(z.string())
    .optional()
    .describe("Those of the repositories' claims that exist, and that the instances may therefore mount."),
  sourceVolumes: z
    .array(sourceVolume)
    .optional()
    .describe('The claims of other repositories that a restore or a drill has last read.'),
  restore: restoreStatus.optional().describe('The restore in place that is under way.'),
  standby: standbyStatus.optional().describe('How a standby cluster keeps up. Refreshed every 10 to 15 s.'),
  purge: z.string().optional().describe('While it is being deleted: what became of its backups.'),
});

export type ClusterStatus = z.output<typeof clusterStatus>;
