import { z } from 'zod';
import { objectName, quantity } from './fields.ts';
import { duration } from './time.ts';

/** The operator's settings: `settings` in the chart's values. */
export const settingsSchema = z.strictObject({
  namespaces: z.array(objectName).max(100).default([]).describe('The namespaces to watch. Empty means all.'),
  defaultImage: z
    .string()
    .regex(/^\S+$/)
    .default('howdah-postgres:17')
    .describe('The image of new clusters that name none. Existing clusters keep theirs.'),
  imageRegistry: z
    .string()
    .regex(/^\S*$/)
    .default('')
    .describe('Replaces the registry of every database image. Sidecars keep theirs.'),
  defaultPriorityClass: z.string().max(253).default('').describe('For pods whose template names no priority class.'),
  minimumLimits: z
    .strictObject({ cpu: quantity.optional(), memory: quantity.optional() })
    .default({})
    .describe('A lower `cpu` or `memory` limit on the `postgres` container is raised to this.'),
  allowSidecars: z.boolean().default(true).describe('Whether `podTemplate` may add containers.'),
  allowInitContainers: z.boolean().default(true).describe('Whether `podTemplate` may add init containers.'),
  clusterDomain: objectName.default('cluster.local').describe("Kubernetes's DNS domain, for certificates."),
  keepFinishedOperations: duration.default('24h').describe('A finished PostgresOperation is deleted after this long.'),
  logLevel: z.enum(['debug', 'info', 'warn', 'error']).default('info').describe('The least that is logged.'),
});

export type Settings = z.output<typeof settingsSchema>;
