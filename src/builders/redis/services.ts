import { labels } from '../../api/common/names.ts';
import type { Manifest } from '../../api/common/objects.ts';
import type { Failover } from '../../api/redis/failover.ts';
import { REDIS_PORT, redisNames, SENTINEL_PORT } from '../../api/redis/names.ts';
import { memoize } from '../../lib/memoize.ts';
import type { RedisInstance } from '../../observe/redis/observation.ts';
import { child, clusterLabels } from '../common/child.ts';
import { componentLabels } from './pods.ts';

function service(
  cluster: Failover,
  name: string,
  selector: Record<string, string>,
  port: number,
  more: object = {},
): Manifest {
  const ports = [{ name: 'redis', protocol: 'TCP', appProtocol: 'tcp', port, targetPort: port }];
  const spec = { type: 'ClusterIP', selector: { ...clusterLabels(cluster), ...selector }, ports, ...more };
  return child(cluster, { kind: 'Service', name, body: { spec } });
}

export const clientServices = memoize((cluster: Failover): Manifest[] => [
  service(cluster, redisNames.masterService(cluster), { [labels.role]: 'primary' }, REDIS_PORT),
  service(cluster, redisNames.replicaService(cluster), { [labels.role]: 'replica' }, REDIS_PORT),
  service(cluster, redisNames.sentinelService(cluster), componentLabels(true), SENTINEL_PORT),
]);

/** Each announces its own. A pod's address goes stale and is reused, and a name would put DNS into Sentinel's loop. */
export function ownService(cluster: Failover, { name, isSentinel }: RedisInstance): Manifest {
  const [label, port] = isSentinel ? [labels.sentinel, SENTINEL_PORT] : [labels.instance, REDIS_PORT];
  return service(cluster, name, { [label]: name }, port, { publishNotReadyAddresses: true });
}
