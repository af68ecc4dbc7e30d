import { labels } from '../../api/common/names.ts';
import type { Manifest } from '../../api/common/objects.ts';
import type { Cluster } from '../../api/postgres/cluster.ts';
import { wantedInstances } from '../../api/postgres/groups.ts';
import { HOLD_PORT, names, PATRONI_PORT, POSTGRES_PORT } from '../../api/postgres/names.ts';
import type { ServiceEntry } from '../../api/postgres/service-spec.ts';
import { memoize } from '../../lib/memoize.ts';
import { child, clusterLabels } from '../common/child.ts';

type Selector = Record<string, string>;

function selectorOf(target: string): Selector {
  if (target === 'primary') return { [labels.role]: 'primary' };
  const replica = { [labels.role]: 'replica' };
  if (target === 'replicas') return { ...replica, [labels.delayed]: 'false' };
  return target === 'standbys'
    ? { ...replica, [labels.promotable]: 'true' }
    : { ...replica, [labels.readReplicas]: target };
}

function service(cluster: Cluster, name: string, selector: Selector, entry?: ServiceEntry): Manifest {
  const port = { name: 'postgres', protocol: 'TCP', port: cluster.spec.port, targetPort: POSTGRES_PORT };
  const given = (entry?.spec?.ports ?? []) as object[];
  const spec = {
    type: 'ClusterIP',
    ...entry?.spec,
    selector: { ...clusterLabels(cluster), ...selector },
    ports: given.length > 0 ? given.map((each) => ({ ...port, ...each })) : [port],
  };
  return child(cluster, {
    kind: 'Service',
    name: names.service(cluster.name, name),
    ...entry?.metadata,
    body: { spec },
  });
}

/** `-rw` and `-ro`. */
export const standardServices = memoize((cluster: Cluster): Manifest[] => {
  if (cluster.spec.hosts) return [];
  const entry = (name: string): ServiceEntry | undefined => cluster.spec.services.find((each) => each.name === name);
  return [
    service(cluster, 'rw', selectorOf('primary'), entry('rw')),
    service(cluster, 'ro', selectorOf('replicas'), entry('ro')),
  ];
});

export const services = memoize((cluster: Cluster): Manifest[] => {
  const further = cluster.spec.services
    .filter(({ name }) => name !== 'rw' && name !== 'ro')
    .flatMap((entry) => {
      const { name, target = 'primary' } = entry;
      if (cluster.spec.poolers.some((pooler) => pooler.name === target))
        return [service(cluster, name, { [labels.pooler]: target }, entry)];
      if (target !== 'eachInstance') return [service(cluster, name, selectorOf(target), entry)];
      return wantedInstances(cluster).map((instance) =>
        service(cluster, name + instance.slice(cluster.name.length), { [labels.instance]: instance }, entry),
      );
    });
  const pooled = cluster.spec.poolers.map(({ name }) => service(cluster, name, { [labels.pooler]: name }));
  return [...standardServices(cluster), ...further, ...pooled];
});

/** Members and poolers reach each other by address. A service mesh only knows those of a headless Service's ports. */
export const headlessServices = memoize((cluster: Cluster): Manifest[] => {
  const numbers = { postgres: POSTGRES_PORT, patroni: PATRONI_PORT, hold: HOLD_PORT };
  const ports = Object.entries(numbers).map(([name, port]) => ({
    name: `tcp-${name}`,
    protocol: 'TCP',
    appProtocol: 'tcp',
    port,
    targetPort: port,
  }));
  const spec = { clusterIP: 'None', publishNotReadyAddresses: true, selector: clusterLabels(cluster), ports };
  return cluster.spec.hosts
    ? []
    : [child(cluster, { kind: 'Service', name: names.headlessService(cluster.name), body: { spec } })];
});
