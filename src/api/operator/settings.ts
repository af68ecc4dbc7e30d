import { z } from 'zod';
import { duration } from '../../lib/time.ts';
import { objectName, quantity, teamName } from '../common/fields.ts';
import { infrastructureRole, sqlName } from '../postgres/role-spec.ts';
import { defaultsSchema } from './defaults.ts';

const imageOfVersion = (version: number): z.ZodOptional<z.ZodString> =>
  z.string().regex(/^\S+$/).optional().describe(`An image with PostgreSQL ${version}.`);

const teams = z
  .strictObject({
    configMap: objectName
      .optional()
      .describe("In the operator's namespace. Each key is a team, with one login a line."),
    url: z
      .url({ protocol: /^https?$/ })
      .optional()
      .describe('In place of it: `GET URL/teams/NAME` answers `{"member": [...]}`.'),
    tokenSecret: objectName.optional().describe("In the operator's namespace, with the bearer `token` for `url`."),
    adminRole: sqlName.default('admin').describe("The role that a cluster's own team are members of."),
    superuserTeams: z.array(teamName).max(16).default([]).describe('Their members are superusers of every cluster.'),
  })
  .refine(({ configMap, url }) => !(configMap && url), 'give configMap or url, not both')
  .refine(({ tokenSecret, url }) => url || !tokenSecret, 'tokenSecret needs a url')
  .refine(
    ({ configMap, url, superuserTeams }) => configMap || url || superuserTeams.length === 0,
    'superuserTeams needs configMap or url',
  );

/** The operator's settings: `settings` in the chart's values. */
export const settingsSchema = z.strictObject({
  namespaces: z.array(objectName).max(100).default([]).describe('The namespaces to watch. Empty means all.'),
  clusterLabels: z
    .record(z.string(), z.string())
    .default({})
    .describe('Only clusters with all these labels are run. An empty value stands for a label that is missing.'),
  shareFleet: z
    .boolean()
    .default(false)
    .describe('With `true`, every replica runs a share of the clusters, and holds no others in memory.'),
  defaultImage: z
    .string()
    .regex(/^\S+$/)
    .default('howdah-postgres:17')
    .describe(
      'The image of new clusters that name none, and whose version is not in `images`. Existing clusters keep theirs.',
    ),
  images: z
    .strictObject({ 15: imageOfVersion(15), 16: imageOfVersion(16), 17: imageOfVersion(17), 18: imageOfVersion(18) })
    .default({})
    .describe('The image of each major version, for new clusters and for upgrades.'),
  redisImage: z
    .string()
    .regex(/^\S+$/)
    .default('howdah-redis:8')
    .describe('The image of a new RedisFailover that names none. Existing ones keep theirs.'),
  imageRegistry: z
    .string()
    .regex(/^\S*$/)
    .default('')
    .describe('Replaces the registry of every database image. Sidecars keep theirs.'),
  defaultPriorityClass: z.string().max(253).default('').describe('For pods whose template names no priority class.'),
  defaults: defaultsSchema
    .default({})
    .describe('What a manifest leaves out. A running cluster takes up a change in its maintenance window.'),
  minimumLimits: z
    .strictObject({ cpu: quantity.optional(), memory: quantity.optional() })
    .default({})
    .describe('A lower `cpu` or `memory` limit on a database container is raised to this.'),
  allowSidecars: z.boolean().default(true).describe('Whether `podTemplate` may add containers.'),
  allowInitContainers: z.boolean().default(true).describe('Whether `podTemplate` may add init containers.'),
  clusterDomain: objectName.default('cluster.local').describe("Kubernetes's DNS domain, for certificates."),
  manageRoles: z
    .boolean()
    .default(true)
    .describe('With `false`, no role, database or Secret of a role is made or changed.'),
  protectedRoles: z
    .array(sqlName)
    .max(128)
    .default([])
    .describe('No manifest or team may define these, or be a member of them.'),
  infrastructureRoles: z.array(infrastructureRole).max(32).default([]).describe('Roles that exist in every cluster.'),
  teams: teams.prefault({}).describe('The directory of teams.'),
  keepFinishedOperations: duration.default('24h').describe('A finished operation is deleted after this long.'),
  logLevel: z.enum(['debug', 'info', 'warn', 'error']).default('info').describe('The least that is logged.'),
});

export type Settings = z.output<typeof settingsSchema>;
