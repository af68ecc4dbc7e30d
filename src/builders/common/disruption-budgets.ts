import { childNames } from '../../api/common/child-names.ts';
import { type CommonCluster, uniqueNameOf } from '../../api/common/cluster.ts';
import { labels } from '../../api/common/names.ts';
import type { Manifest } from '../../api/common/objects.ts';
import { child, clusterLabels } from './child.ts';

export function disruptionBudget(cluster: CommonCluster, of: string, spec: object): Manifest {
  return child(cluster, {
    kind: 'PodDisruptionBudget',
    name: childNames.budget(uniqueNameOf(cluster), of),
    body: { spec: { ...spec, unhealthyPodEvictionPolicy: 'AlwaysAllow' } },
  });
}

/** Evictions take one standby at a time, and never the primary. A single instance has no budget, so it blocks no drain. */
export function instanceBudgets(cluster: CommonCluster, protectsPrimary = true): Manifest[] {
  const { instances } = cluster.spec;
  if (instances === 1) return [];
  const budget = (of: string, operator: string | undefined, minAvailable: number): Manifest => {
    const selector = {
      matchLabels: { ...clusterLabels(cluster), [labels.promotable]: 'true' },
      matchExpressions: operator && [{ key: labels.role, operator, values: ['primary'] }],
    };
    return disruptionBudget(cluster, of, { selector, minAvailable });
  };
  if (!protectsPrimary) return [budget('replicas', undefined, instances - 1)];
  return [budget('primary', 'In', 1), budget('replicas', 'NotIn', instances - 2)];
}
