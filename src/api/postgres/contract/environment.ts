import { z } from 'zod';

const digits = z.string().regex(/^\d+$/);

const logFormat = z.literal('json').optional().describe('Since version 2. Without it, the container prints text.');

/** The HOWDAH_* variables of an instance or a scratch pod. Changing one restarts no pod, so old pods lack a new one. */
export const instanceEnvironment = z.object({
  HOWDAH_POD: z.string(),
  HOWDAH_ADDRESS: z.string(),
  HOWDAH_VERSION: digits.describe("PostgreSQL's major version."),
  HOWDAH_PATRONI: z.string().describe('A patroniConfig, as JSON.'),
  HOWDAH_DEFAULTS: z.string().describe('Lines of postgresql.conf, which all other settings override.'),
  HOWDAH_PATRONI_PORT: digits.optional().describe('On hosts.'),
  HOWDAH_METRICS_PORT: digits.optional().describe('On hosts.'),
  HOWDAH_INCARNATION: z.string().optional().describe('On hosts. It differs for each container.'),
  HOWDAH_LOG_FORMAT: logFormat,
});

export const poolerEnvironment = z.object({
  HOWDAH_POOLER: z.string().describe('A poolerConfig, as JSON.'),
  HOWDAH_LOG_FORMAT: logFormat,
});

export const etcdEnvironment = z.object({
  HOWDAH_TRUST: z.string().describe('Never read. It changes with the CAs, so that the container is replaced.'),
});

const kubernetesStore = { namespace: z.string(), labels: z.record(z.string(), z.string()), scope_label: z.string() };

/** Patroni's own format. These are the parts that the image reads or adds to. */
export const patroniConfig = z.looseObject({
  scope: z.string(),
  restapi: z.looseObject({}),
  postgresql: z.looseObject({}),
  tags: z.looseObject({}).optional(),
  kubernetes: z.looseObject(kubernetesStore).optional(),
  namespace: z.string().optional(),
  etcd3: z.looseObject({}).optional(),
});

export const poolerConfig = z.object({
  target: z.enum(['primary', 'replicas']),
  settings: z.string().describe('All of pgbouncer.ini but the servers.'),
  scope: z.string(),
  kubernetes: z.object(kubernetesStore),
});
