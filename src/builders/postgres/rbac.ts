import type { Manifest } from '../../api/common/objects.ts';
import type { Cluster } from '../../api/postgres/cluster.ts';
import { names, STORE_KEYS } from '../../api/postgres/names.ts';
import { identity } from '../common/identity.ts';

/** The pods' identity, and the least that Patroni needs: it writes only its own store and its own cluster's pods. */
export function access(cluster: Cluster, instances: string[]): Manifest[] {
  if (cluster.spec.hosts) return [];
  const write = { apiGroups: [''], verbs: ['get', 'patch'] };
  const rules = [
    { apiGroups: [''], resources: ['configmaps', 'pods'], verbs: ['list', 'watch'] },
    { ...write, resources: ['configmaps'], resourceNames: STORE_KEYS.map((key) => names.store(cluster.name, key)) },
    { ...write, resources: ['pods'], resourceNames: instances.map(names.pod) },
  ];
  return identity(cluster, cluster.name, names.access(cluster.name), rules, cluster.spec.serviceAccount.annotations);
}

/** Poolers only watch where the members are. */
export function poolerAccess(cluster: Cluster): Manifest[] {
  const name = names.poolers(cluster.name);
  return identity(cluster, name, name, [{ apiGroups: [''], resources: ['pods'], verbs: ['list', 'watch'] }]);
}
