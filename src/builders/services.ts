import type { Cluster } from '../api/cluster.ts';
import { labels, names, POSTGRES_PORT } from '../api/names.ts';
import type { Manifest } from '../api/objects.ts';
import { child, clusterLabels } from './child.ts';

function service(cluster: Cluster, name: string, selector: Record<string, string>): Manifest {
  const spec = {
    type: 'ClusterIP',
    selector: { ...clusterLabels(cluster), ...selector },
    ports: [{ name: 'postgres', protocol: 'TCP', port: cluster.spec.port, targetPort: POSTGRES_PORT }],
  };
  return child(cluster, { kind: 'Service', name: names.service(cluster.name, name), body: { spec } });
}

export function services(cluster: Cluster): Manifest[] {
  return [
    service(cluster, 'rw', { [labels.role]: 'primary' }),
    service(cluster, 'ro', { [labels.role]: 'replica', [labels.delayed]: 'false' }),
  ];
}
