import { Gauge, type Registry } from 'prom-client';
import type { ClusterMetrics } from '../machines/common/metrics.ts';
import type { CommonObservation } from '../observe/common/observation.ts';

/** Read from what the machines last observed, at each scrape, so a cluster that is gone leaves nothing behind. */
export function registerClusterMetrics(
  registry: Registry,
  { prefix, nameLabel, definitions }: ClusterMetrics,
  observations: () => CommonObservation[],
): void {
  for (const [name, definition] of Object.entries(definitions)) {
    const gauge = new Gauge<string>({
      name: `${prefix}_${name}`,
      help: definition.help,
      labelNames: ['namespace', nameLabel, ...(definition.labels ?? [])],
      registers: [],
      collect() {
        this.reset();
        for (const observation of observations()) {
          const { namespace, name: cluster } = observation.cluster;
          for (const [value, labels] of definition.samples(observation))
            if (value !== undefined) this.set({ namespace, [nameLabel]: cluster, ...labels }, value);
        }
      },
    });
    registry.registerMetric(gauge);
  }
}
