import type { CommonCluster } from '../../api/common/cluster.ts';
import type { Manifest } from '../../api/common/objects.ts';
import { child, clusterLabels } from './child.ts';

/** Runs one pod, which has `label` with this name. */
export function workloadFor(cluster: CommonCluster, name: string, label: string, template: unknown): Manifest {
  const spec = {
    replicas: 1,
    // The operator alone says when a pod restarts.
    updateStrategy: { type: 'OnDelete' },
    podManagementPolicy: 'Parallel',
    revisionHistoryLimit: 1,
    selector: { matchLabels: { ...clusterLabels(cluster), [label]: name } },
    template,
  };
  return child(cluster, { kind: 'StatefulSet', name, body: { spec } });
}
