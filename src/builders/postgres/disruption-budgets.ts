import { labels } from '../../api/common/names.ts';
import type { Manifest } from '../../api/common/objects.ts';
import type { Cluster } from '../../api/postgres/cluster.ts';
import { names } from '../../api/postgres/names.ts';
import { child, clusterLabels } from './child.ts';

/** Evictions take one standby at a time, and never the primary. A single instance has no budget, so it blocks no drain. */
export function disruptionBudgets(cluster: Cluster): Manifest[] {
  const { instances, hosts, disruptionBudget } = cluster.spec;
  if (instances === 1 || hosts) return [];
  const budget = (of: 'primary' | 'replicas', operator: string | undefined, minAvailable: number): Manifest => {
    const selector = {
      matchLabels: { ...clusterLabels(cluster), [labels.promotable]: 'true' },
      matchExpressions: operator && [{ key: labels.role, operator, values: ['primary'] }],
    };
    const spec = { selector, minAvailable, unhealthyPodEvictionPolicy: 'AlwaysAllow' };
    return child(cluster, { kind: 'PodDisruptionBudget', name: names.budget(cluster.name, of), body: { spec } });
  };
  if (!disruptionBudget.protectPrimary) return [budget('replicas', undefined, instances - 1)];
  return [budget('primary', 'In', 1), budget('replicas', 'NotIn', instances - 2)];
}
