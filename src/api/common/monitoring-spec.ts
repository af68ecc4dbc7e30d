import { z } from 'zod';
import { labelMap, passthrough } from './fields.ts';

const relabelings = z.array(passthrough).max(32).default([]);

export const monitoringFields = {
  enabled: z.boolean().default(true).describe('Whether instances serve metrics.'),
  labels: labelMap.describe('Put on the metrics Service and the ServiceMonitor, for Prometheus to select.'),
  relabelings: relabelings.describe("The ServiceMonitor's, after Howdah's own."),
  metricRelabelings: relabelings.describe("The ServiceMonitor's."),
};

export type CommonMonitoring = z.output<z.ZodObject<typeof monitoringFields>>;

export const monitoringStatus = z.object({
  version: z.string().optional().describe('The spec that this speaks of.'),
  problem: z.string().optional().describe('Why metrics are not read, or not scraped.'),
  serviceMonitor: z.string().optional().describe('Its name. Unset where Kubernetes does not have that kind.'),
});
