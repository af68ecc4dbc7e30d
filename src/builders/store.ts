import type { Cluster } from '../api/cluster.ts';
import { names, STORE_KEYS } from '../api/names.ts';
import type { Manifest } from '../api/objects.ts';
import { child, memberLabels } from './child.ts';

/** Patroni's ConfigMaps, made for it so that it needs no right to create any. */
export function storeConfigMaps(cluster: Cluster): Manifest[] {
  return STORE_KEYS.map((key) =>
    child(cluster, { kind: 'ConfigMap', name: names.store(cluster.name, key), labels: memberLabels(cluster) }),
  );
}
