import { z } from 'zod';
import { cel, databaseName, namedList, patterned } from '../common/fields.ts';
import { monitoringFields } from '../common/monitoring-spec.ts';

const identifier = patterned(
  '^[a-z][a-z0-9_]*$',
  63,
  'must start with a letter, and be lower-case letters, digits and _',
);
const columns = z.array(identifier).max(16).default([]);

const query = z
  .strictObject({
    name: identifier.describe('Each column that is no label is the metric `NAME_COLUMN`.'),
    query: z.string().min(1).max(8192).describe('It runs at each scrape, read-only, as `howdah_monitor`.'),
    database: databaseName.default('postgres').describe('Where it runs.'),
    target: z.enum(['primary', 'replicas', 'all']).default('primary').describe('On which instances.'),
    labels: columns.describe('The columns that tell rows apart.'),
    counters: columns.describe('Columns that only grow. Their metrics end in `_total`, and the others are gauges.'),
  })
  .meta(
    cel({
      rule: "!self.name.matches('^(pg|postgres|howdah|go|process|promhttp)(_|$)')",
      fieldPath: '.name',
      message: "pg, postgres, howdah, go, process and promhttp begin the names of the exporter's own metrics",
    }),
  );

export const monitoringSection = z.strictObject({
  ...monitoringFields,
  queries: namedList(query, 32).describe('Metrics of your own.'),
});
export type Monitoring = z.output<typeof monitoringSection>;
