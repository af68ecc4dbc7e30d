import { z } from 'zod';
import { passthrough } from '../../src/api/common/fields.ts';
import { settingsSchema } from '../../src/api/operator/settings.ts';

const chartValues = z.strictObject({
  image: z.strictObject({
    repository: z.string().min(1),
    tag: z.string(),
    pullPolicy: z.enum(['Always', 'IfNotPresent', 'Never']),
  }),
  imagePullSecrets: z.array(z.strictObject({ name: z.string() })),
  crds: z.strictObject({ install: z.boolean() }),
  replicas: z.int().min(0),
  resources: passthrough,
  priorityClassName: z.string(),
  nodeSelector: z.record(z.string(), z.string()),
  tolerations: z.array(passthrough),
  affinity: passthrough,
  podAnnotations: z.record(z.string(), z.string()),
  monitoring: z.strictObject({ enabled: z.boolean(), labels: z.record(z.string(), z.string()) }),
  settings: settingsSchema,
  // Helm adds it when the chart is another's dependency.
  global: passthrough.optional(),
});

/** The chart's values.schema.json. */
export function chartValuesSchema(): string {
  const schema = z.toJSONSchema(chartValues, { target: 'draft-7', io: 'input' });
  const json = JSON.stringify(
    schema,
    (key, value: unknown) => (['crd', 'typeName'].includes(key) ? undefined : value),
    2,
  );
  return `${json}\n`;
}
