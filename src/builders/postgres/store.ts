import { labels } from '../../api/common/names.ts';
import type { Manifest } from '../../api/common/objects.ts';
import type { Cluster } from '../../api/postgres/cluster.ts';
import { LOST_RECORD, names, STORE_KEYS } from '../../api/postgres/names.ts';
import { child, clusterLabels } from '../common/child.ts';

/** Selects this cluster's database pods and Patroni's store, and nothing of an earlier cluster of its name. */
export function memberLabels(cluster: Cluster): Record<string, string> {
  return { ...clusterLabels(cluster), [labels.scope]: names.scope(cluster.name) };
}

/** Patroni's ConfigMaps, made for it so that it needs no right to create any. */
export function storeConfigMaps(cluster: Cluster): Manifest[] {
  return STORE_KEYS.map((key) =>
    child(cluster, { kind: 'ConfigMap', name: names.store(cluster.name, key), labels: memberLabels(cluster) }),
  );
}

/** It has no more than it needs, since a later manifest could not take any of it away. */
export function lostRecordConfigMap(cluster: Cluster, key: 'leader' | 'sync', now: number): Manifest {
  const { metadata, ...rest } = child(cluster, { kind: 'ConfigMap', name: names.store(cluster.name, key) });
  // Patroni takes two locks with the same annotations for one, and would carry an election over from the last.
  const lock = { optime: LOST_RECORD.optime, acquireTime: new Date(now).toISOString() };
  const annotations: Record<string, string> = key === 'sync' ? { leader: LOST_RECORD.leader } : lock;
  return { ...rest, metadata: { ...metadata, labels: memberLabels(cluster), annotations } };
}
