import { labels } from '../../../api/common/names.ts';
import type { Manifest } from '../../../api/common/objects.ts';
import type { Cluster } from '../../../api/postgres/cluster.ts';
import { child, clusterLabels } from '../child.ts';
import { podTemplate } from './pod-template.ts';

export function statefulSet(cluster: Cluster, instance: string, claimName: string): Manifest {
  const spec = {
    replicas: 1,
    // The operator alone says when a pod restarts.
    updateStrategy: { type: 'OnDelete' },
    podManagementPolicy: 'Parallel',
    revisionHistoryLimit: 1,
    selector: { matchLabels: { ...clusterLabels(cluster), [labels.instance]: instance } },
    template: podTemplate(cluster, instance, claimName),
  };
  return child(cluster, { kind: 'StatefulSet', name: instance, body: { spec } });
}
