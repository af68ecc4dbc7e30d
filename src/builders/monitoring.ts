import type { Cluster } from '../api/cluster.ts';
import { canonical } from '../api/digest.ts';
import type { Monitoring } from '../api/monitoring-spec.ts';
import { labels, METRICS_PORT, names } from '../api/names.ts';
import type { Manifest } from '../api/objects.ts';
import { child, clusterLabels, memberLabels } from './child.ts';

export function monitoringOf({ spec }: Cluster): Monitoring | undefined {
  return spec.monitoring?.enabled ? spec.monitoring : undefined;
}

/** Instances serve metrics for as long as it exists. See `howdah-metrics`. */
export function monitoringConfig(cluster: Cluster, { queries }: Monitoring): Manifest {
  const data = { 'queries.json': canonical(queries) };
  return child(cluster, { kind: 'ConfigMap', name: names.monitoring(cluster.name), body: { data } });
}

export function metricsService(cluster: Cluster, monitoring: Monitoring): Manifest {
  const spec = {
    clusterIP: 'None',
    // The metrics of an instance that is down matter most.
    publishNotReadyAddresses: true,
    selector: memberLabels(cluster),
    ports: [{ name: 'metrics', protocol: 'TCP', port: METRICS_PORT, targetPort: METRICS_PORT }],
  };
  return child(cluster, {
    kind: 'Service',
    name: names.service(cluster.name, 'metrics'),
    labels: { ...monitoring.labels, [labels.metrics]: 'true' },
    body: { spec },
  });
}

function fromPodLabel(label: string, targetLabel: string): object {
  return { action: 'replace', sourceLabels: [`__meta_kubernetes_pod_label_${label.replace(/\W/g, '_')}`], targetLabel };
}

export function serviceMonitor(cluster: Cluster, monitoring: Monitoring): Manifest {
  const endpoint = {
    port: 'metrics',
    relabelings: [
      fromPodLabel(labels.cluster, 'pgcluster'),
      fromPodLabel(labels.delayed, 'delayed'),
      ...monitoring.relabelings,
    ],
    metricRelabelings: monitoring.metricRelabelings,
  };
  const spec = {
    selector: { matchLabels: { ...clusterLabels(cluster), [labels.metrics]: 'true' } },
    endpoints: [endpoint],
  };
  return child(cluster, {
    kind: 'ServiceMonitor',
    name: names.monitoring(cluster.name),
    labels: monitoring.labels,
    body: { spec },
  });
}
