import { z } from 'zod';
import { labelMap, objectName, passthrough, resources } from '../common/fields.ts';
import { oneStore, otherRepository } from '../common/repository.ts';

export const defaultsSchema = z.strictObject({
  imagePullSecrets: z
    .array(z.strictObject({ name: objectName.describe("In each cluster's namespace.") }))
    .max(8)
    .optional()
    .describe('For every pod, beside those that its template names.'),
  tolerations: z.array(passthrough).max(16).optional().describe('For pods whose template has none.'),
  labels: labelMap.unwrap().optional().describe('For every child object, unless `inheritedMetadata` has the key.'),
  resources: resources.optional().describe('For a PostgresCluster that has none.'),
  redisResources: resources.optional().describe('For a RedisFailover that has none.'),
  repository: otherRepository
    .refine(({ s3, azure, gcs, volume }) => [s3, azure, gcs, volume].filter(Boolean).length === 1, oneStore.message)
    .meta({ typeName: 'repository' })
    .optional()
    .describe(
      "For a cluster that has none. Each gets `NAMESPACE/NAME` under its `path`, and its Secrets are in the cluster's namespace.",
    ),
});

export type Defaults = z.output<typeof defaultsSchema>;
