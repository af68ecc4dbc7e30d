import { labels } from '../../api/common/names.ts';
import type { Manifest } from '../../api/common/objects.ts';
import { holdsData, instanceOn } from '../../api/postgres/admitted-hosts.ts';
import type { Cluster } from '../../api/postgres/cluster.ts';
import type { Monitoring } from '../../api/postgres/monitoring-spec.ts';
import { METRICS_PORT, names } from '../../api/postgres/names.ts';
import { canonical } from '../../lib/digest.ts';
import { child } from '../common/child.ts';
import { copyLabel, exporterService, serviceMonitorOf } from '../common/monitoring.ts';
import { poolerLabels } from './pods/pooler.ts';
import { memberLabels } from './store.ts';

export function monitoringOf({ spec }: Cluster): Monitoring | undefined {
  return spec.monitoring?.enabled ? spec.monitoring : undefined;
}

/** Instances serve metrics for as long as it exists. See `howdah-metrics`. */
export function monitoringConfig(cluster: Cluster, { queries }: Monitoring): Manifest {
  const data = { 'queries.json': canonical(queries) };
  return child(cluster, { kind: 'ConfigMap', name: names.monitoring(cluster.name), body: { data } });
}

const portOf = ({ spec }: Cluster): { name: string; protocol: string; port: number } => ({
  name: 'metrics',
  protocol: 'TCP',
  port: spec.hosts?.ports.metrics ?? METRICS_PORT,
});

/** What the metrics Service leads to, where there are no pods to select. Prometheus Operator reads this kind by default. */
export function metricsEndpoints(cluster: Cluster): Manifest | undefined {
  const addresses = cluster.status.hosts
    ?.filter(holdsData)
    .map((host) => ({ ip: host.address, hostname: instanceOn(cluster, host) }));
  const name = names.service(cluster.name, 'metrics');
  return (
    addresses &&
    child(cluster, { kind: 'Endpoints', name, body: { subsets: [{ addresses, ports: [portOf(cluster)] }] } })
  );
}

export function metricsService(cluster: Cluster, monitoring: Monitoring): Manifest {
  const selector = cluster.spec.hosts ? undefined : memberLabels(cluster);
  return exporterService(cluster, monitoring, names.service(cluster.name, 'metrics'), portOf(cluster).port, selector);
}

export const poolerMetricsServices = (cluster: Cluster, monitoring: Monitoring): Manifest[] =>
  cluster.spec.poolers.map((pooler) =>
    exporterService(
      cluster,
      monitoring,
      names.poolerMetrics(cluster.name, pooler.name),
      METRICS_PORT,
      poolerLabels(cluster, pooler),
    ),
  );

export function serviceMonitor(cluster: Cluster, monitoring: Monitoring): Manifest {
  const own = cluster.spec.hosts
    ? copyLabel('endpoint_hostname', 'pod')
    : copyLabel(`pod_label_${labels.delayed}`, 'delayed');
  return serviceMonitorOf(cluster, monitoring, 'pgcluster', own, copyLabel(`pod_label_${labels.pooler}`, 'pooler'));
}
