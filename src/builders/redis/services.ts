import type { CommonMonitoring } from '../../api/common/monitoring-spec.ts';
import { labels } from '../../api/common/names.ts';
import type { Manifest } from '../../api/common/objects.ts';
import type { Failover } from '../../api/redis/failover.ts';
import { EXPORTER_PORT, REDIS_PORT, redisNames, SENTINEL_PORT } from '../../api/redis/names.ts';
import { memoize } from '../../lib/memoize.ts';
import type { RedisInstance, RedisObservation } from '../../observe/redis/observation.ts';
import { child, clusterLabels } from '../common/child.ts';
import { exporterService } from '../common/monitoring.ts';
import { componentLabels } from './pods.ts';
import { fixedPortOf } from './transport.ts';

function service(
  cluster: Failover,
  name: string,
  selector: Record<string, string>,
  port: number,
  { nodePort, ...more }: Record<string, unknown> = {},
): Manifest {
  const ports = [{ name: 'redis', protocol: 'TCP', appProtocol: 'tcp', port, targetPort: port, nodePort }];
  const spec = { type: 'ClusterIP', selector: { ...clusterLabels(cluster), ...selector }, ports, ...more };
  return child(cluster, { kind: 'Service', name, body: { spec } });
}

export const clientServices = memoize((cluster: Failover): Manifest[] => [
  service(cluster, redisNames.masterService(cluster), { [labels.role]: 'primary' }, REDIS_PORT),
  service(cluster, redisNames.replicaService(cluster), { [labels.role]: 'replica' }, REDIS_PORT),
  service(cluster, redisNames.sentinelService(cluster), componentLabels(true), SENTINEL_PORT),
]);

/** Each announces its own. A pod's address goes stale and is reused, and a name would put DNS into Sentinel's loop. */
export function ownService({ cluster, group }: RedisObservation, instance: RedisInstance): Manifest {
  const { name, isSentinel } = instance;
  const [label, port] = isSentinel ? [labels.sentinel, SENTINEL_PORT] : [labels.instance, REDIS_PORT];
  const listed = group?.[isSentinel ? 'sentinels' : 'servers'].find((peer) => peer.name === name)?.nodePort;
  // Its peers may still use the port that it has.
  const held = group?.isExposed || group?.isSwitching ? (instance.nodePort ?? listed) : undefined;
  const isOpen = cluster.spec.expose ?? held ?? group?.isExposed;
  const outside = isOpen ? { type: 'NodePort', nodePort: held ?? fixedPortOf(cluster, instance) } : {};
  return service(cluster, name, { [label]: name }, port, { publishNotReadyAddresses: true, ...outside });
}

export const groupMonitoring = ({ spec }: Failover): CommonMonitoring | undefined =>
  spec.monitoring?.enabled ? spec.monitoring : undefined;

export const metricsServices = memoize((cluster: Failover): Manifest[] => {
  const [monitoring, selector] = [groupMonitoring(cluster), { ...clusterLabels(cluster), ...componentLabels(false) }];
  return monitoring
    ? [exporterService(cluster, monitoring, redisNames.metricsService(cluster), EXPORTER_PORT, selector)]
    : [];
});
