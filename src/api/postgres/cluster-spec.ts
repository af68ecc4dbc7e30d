import { z } from 'zod';
import { duration, millisecondsOf } from '../../lib/time.ts';
import { maintenanceWindows, podFields, storage, volumesPolicy } from '../common/cluster-spec.ts';
import {
  cel,
  databaseName,
  entryName,
  imageName,
  namedList,
  ONE_LINE,
  passthrough,
  portNumber,
  resources,
  teamName,
} from '../common/fields.ts';
import { tlsSection } from '../common/tls-spec.ts';
import { backupSection } from './backup-spec.ts';
import { databaseEntries, encodingName, localeName } from './database-spec.ts';
import { hostsRules, hostsSection } from './hosts-spec.ts';
import { DEFAULT_VERSION, majorVersion } from './major-version.ts';
import { monitoringSection } from './monitoring-spec.ts';
import { POSTGRES_PORT } from './names.ts';
import { ownedParameterRules, parameters } from './parameters.ts';
import { poolerEntries } from './pooler-spec.ts';
import { roleEntries } from './role-spec.ts';
import { SERVICE_TARGETS, serviceEntries } from './service-spec.ts';
import { source, standby, standbyRules } from './source-spec.ts';

const initdb = z.strictObject({
  encoding: encodingName.default('UTF8').describe('The encoding of new databases.'),
  locale: localeName
    .default('C.UTF-8')
    .describe(
      'A locale that the image has. The default image has `C`, `C.UTF-8` and `en_US.UTF-8`. With an encoding other than UTF8, the default acts as `C`.',
    ),
});

const TOO_LATE = 'PostgreSQL allows 24 days at most';
/** CEL's own durations have no days. */
const DELAY_IN_SECONDS = Object.entries({ s: 1, m: 60, h: 3600, d: 86400 })
  .map(
    ([unit, seconds]) => `self.findAll('[0-9]+${unit}').map(part, int(part.replace('${unit}', ''))).sum() * ${seconds}`,
  )
  .join(' + ');

const readReplicaGroup = z
  .strictObject({
    name: entryName(22).describe('Its instances are `CLUSTER-NAME-r1` and so on.'),
    instances: z.int().min(0).max(8).default(1).describe('How many.'),
    synchronous: z.boolean().default(false).describe('Commits then wait for these, and for every standby too.'),
    applyDelay: duration
      .refine((delay) => millisecondsOf(delay) < 2 ** 31, TOO_LATE)
      .meta(cel({ rule: `${DELAY_IN_SECONDS} <= 2147483`, message: TOO_LATE }))
      .optional()
      .describe('They apply commits this much later, as in `1h`, and are left out of `-ro`.'),
    storage: storage.optional().describe("In place of the cluster's."),
    resources: resources.optional().describe("In place of the cluster's."),
    podTemplate: passthrough.optional().describe("In place of the cluster's."),
  })
  .meta(
    cel(
      { rule: '!self.synchronous || !has(self.applyDelay)', message: 'a group cannot be both synchronous and delayed' },
      {
        rule: `!(self.name in ${JSON.stringify(SERVICE_TARGETS)})`,
        fieldPath: '.name',
        message: 'that name is a target of services',
      },
    ),
  );

const slot = z.strictObject({
  name: z
    .string()
    .max(63)
    .regex(/^[a-z0-9_]+$/)
    .meta(
      cel({ rule: "!self.matches('_r?[0-9]+_0$')", message: "names that end like _1_0 are those of instances' slots" }),
    )
    .describe("The slot's name."),
  database: databaseName.describe('The database whose changes it gives.'),
  plugin: z
    .string()
    .max(63)
    .regex(/^[A-Za-z0-9_-]+$/)
    .default('pgoutput')
    .describe('The output plugin.'),
});

const replication = z.strictObject({
  mode: z
    .enum(['synchronous', 'strict', 'asynchronous'])
    .default('synchronous')
    .describe(
      'With no standby left, `synchronous` commits alone and `strict` blocks. `asynchronous` never waits for one.',
    ),
  standbys: z
    .int()
    .min(1)
    .max(15)
    .default(1)
    .describe('How many standbys confirm each commit, as far as there are that many.'),
  slots: namedList(slot, 16).describe(
    'Logical replication slots, kept across switchovers and failovers. Removing an entry drops its slot.',
  ),
});

export const clusterSpec = z
  .strictObject({
    version: majorVersion
      .default(DEFAULT_VERSION)
      .describe("PostgreSQL's major version. Raising it upgrades the cluster."),
    image: imageName
      .optional()
      .describe(
        "An image built from `images/postgres`. Default: the operator's for `version`, pinned in `status.image`.",
      ),
    upgrade: z
      .strictObject({ keepOldFor: duration.default('24h').describe("How long the old version's volumes stay.") })
      .prefault({})
      .describe('Major upgrades.'),
    initdb: initdb
      .prefault({})
      .describe('How the data is first made. It cannot be changed once there is data. Checksums are always on.'),
    port: portNumber.default(POSTGRES_PORT).describe("The Services' port, or on hosts, PostgreSQL's."),
    instances: z.int().min(1).max(16).default(2).describe('How many instances may become primary.'),
    readReplicas: namedList(readReplicaGroup, 4).describe('Groups of replicas that are never promoted.'),
    storage: storage
      .prefault({ size: '1Gi' })
      .describe("Each instance's volume. Required, unless the cluster runs on hosts."),
    walStorage: storage
      .optional()
      .describe("A volume of its own for each instance's WAL. Adding it restarts them, and removing it rebuilds them."),
    resources: resources
      .optional()
      .describe(
        "The `postgres` container's resources, from which memory settings default. Default: requests of 100m and 512Mi.",
      ),
    podTemplate: passthrough
      .optional()
      .describe('A pod template, merged by name over the generated one. The database container is `postgres`.'),
    ...podFields,
    disruptionBudget: z
      .strictObject({
        enabled: z.boolean().default(true).describe('With `false`, neither instances nor poolers have one.'),
        protectPrimary: z
          .boolean()
          .default(true)
          .describe(
            'The primary is evicted only after a switchover. With `false`, any one instance may be evicted at a time.',
          ),
      })
      .prefault({})
      .describe('The PodDisruptionBudgets.'),
    replication: replication.prefault({}).describe('What a commit waits for.'),
    parameters: parameters
      .default({})
      .describe("PostgreSQL's parameters, but for those that Howdah owns. With `hba`, they may take 480 KiB as JSON."),
    hba: z
      .array(z.string().max(512).regex(ONE_LINE))
      .max(256)
      .default([])
      .describe("Lines of `pg_hba.conf`. They follow Howdah's own, and replace the default of TLS from anywhere."),
    maintenanceWindows,
    roles: roleEntries.describe(
      'With neither roles nor databases, a new cluster gets `app`. Removing an entry drops nothing.',
    ),
    databases: databaseEntries.describe('Removing an entry drops nothing.'),
    team: teamName.optional().describe("Its members, by the operator's directory, get personal logins."),
    services: serviceEntries.describe('Services besides `-rw` and `-ro`.'),
    poolers: poolerEntries.describe('PgBouncer, in front of the primary or the replicas.'),
    tls: tlsSection
      .prefault({})
      .describe("The certificate that clients are served. Default: from the cluster's own CA."),
    monitoring: monitoringSection.optional().describe('Metrics of each instance. Without this block there are none.'),
    logTables: z
      .boolean()
      .default(false)
      .describe("Whether the table `howdah.log` has each server's recent log. A change restarts PostgreSQL."),
    logFormat: z
      .enum(['text', 'json'])
      .default('text')
      .describe('What the containers of instances and poolers print. A change replaces their pods.'),
    backup: backupSection.prefault({}).describe('Where backups go, and when they are taken.'),
    source: source.optional().describe('Where the data comes from. It is used only while the cluster has none.'),
    standby: standby.optional().describe('Follows another cluster, read-only.'),
    hosts: hostsSection.optional().describe('Runs on these hosts, and not as pods.'),
    deletionPolicy: z
      .strictObject({
        volumes: volumesPolicy,
        backups: z
          .enum(['Retain', 'Delete'])
          .default('Retain')
          .describe('Whether what it wrote to its repositories outlives the cluster.'),
      })
      .prefault({})
      .describe('What deleting the cluster deletes.'),
  })
  .meta(
    cel(
      {
        rule: "self.replication.mode != 'strict' || (has(self.hosts) ? size(self.hosts.members.filter(m, m.role == 'instance')) > 1 : !has(self.instances) || self.instances > 1)",
        fieldPath: '.replication.mode',
        message: 'strict needs 2 instances or more: with one, every commit would block',
      },
      {
        rule: "self.replication.mode != 'asynchronous' || !has(self.readReplicas) || self.readReplicas.all(group, !group.synchronous)",
        fieldPath: '.readReplicas',
        message: 'a synchronous group needs a replication.mode that is not asynchronous',
      },
      {
        rule: `!has(self.services) || self.services.all(s, !has(s.target) || s.target in ${JSON.stringify(SERVICE_TARGETS)} || has(self.readReplicas) && self.readReplicas.exists(group, group.name == s.target) || has(self.poolers) && self.poolers.exists(pooler, pooler.name == s.target))`,
        fieldPath: '.services',
        message: `a target must be ${SERVICE_TARGETS.join(', ')} or the name of a read-replica group or a pooler`,
      },
      {
        rule: '!has(self.poolers) || self.poolers.all(p, (!has(self.services) || self.services.all(s, s.name != p.name)) && (!has(self.readReplicas) || self.readReplicas.all(group, group.name != p.name)))',
        fieldPath: '.poolers',
        message: 'a pooler cannot have the name of a Service or a read-replica group',
      },
      {
        rule: "!has(self.monitoring) || !self.monitoring.enabled || (!has(self.services) || self.services.all(s, s.name != 'metrics')) && (!has(self.poolers) || self.poolers.all(p, p.name != 'metrics'))",
        fieldPath: '.monitoring',
        message: 'monitoring needs the name metrics for its Service',
      },
      ...hostsRules,
      ...standbyRules,
      ...ownedParameterRules,
    ),
  );

export type ClusterSpec = z.output<typeof clusterSpec>;
