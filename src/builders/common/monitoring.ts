import { childNames } from '../../api/common/child-names.ts';
import { type CommonCluster, uniqueNameOf } from '../../api/common/cluster.ts';
import type { CommonMonitoring } from '../../api/common/monitoring-spec.ts';
import { labels } from '../../api/common/names.ts';
import type { Manifest } from '../../api/common/objects.ts';
import { child, clusterLabels } from './child.ts';

export function exporterService(
  cluster: CommonCluster,
  monitoring: CommonMonitoring,
  name: string,
  port: number,
  selector?: Record<string, string>,
): Manifest {
  const spec = {
    clusterIP: 'None',
    // The metrics of an instance that is down matter most.
    publishNotReadyAddresses: true,
    selector,
    ports: [{ name: 'metrics', protocol: 'TCP', port, targetPort: port }],
  };
  return child(cluster, {
    kind: 'Service',
    name,
    labels: { ...monitoring.labels, [labels.metrics]: 'true' },
    body: { spec },
  });
}

export function copyLabel(source: string, targetLabel: string): object {
  return { action: 'replace', sourceLabels: [`__meta_kubernetes_${source.replace(/\W/g, '_')}`], targetLabel };
}

/** Each metric gets the cluster's name as `nameLabel`. */
export function serviceMonitorOf(
  cluster: CommonCluster,
  monitoring: CommonMonitoring,
  nameLabel: string,
  ...relabelings: object[]
): Manifest {
  const endpoint = {
    port: 'metrics',
    relabelings: [
      copyLabel(`service_label_${cluster.engine.label}`, nameLabel),
      ...relabelings,
      ...monitoring.relabelings,
    ],
    metricRelabelings: monitoring.metricRelabelings,
  };
  const spec = {
    selector: { matchLabels: { ...clusterLabels(cluster), [labels.metrics]: 'true' } },
    endpoints: [endpoint],
  };
  const name = childNames.monitoring(uniqueNameOf(cluster));
  return child(cluster, { kind: 'ServiceMonitor', name, labels: monitoring.labels, body: { spec } });
}
