import type { Cluster } from '../../../api/postgres/cluster.ts';
import { groupOf } from '../../../api/postgres/groups.ts';
import { names } from '../../../api/postgres/names.ts';
import { mergeByName } from '../../../lib/merge-by-name.ts';
import { basePod } from './pod-template.ts';
import { sleeping } from './scratch-pod.ts';

const LIFE_SECONDS = 900;

/** It has the image and the place that the cluster's pods will have, before the cluster or its Secrets exist. */
export function importCheckPod(cluster: Cluster): object {
  const group = groupOf(cluster, names.instance(cluster.name, 1));
  return mergeByName(basePod(cluster, group, { emptyDir: {} }, false), {
    apiVersion: 'v1',
    kind: 'Pod',
    metadata: { generateName: `${cluster.name}-import-check-` },
    spec: {
      serviceAccountName: null,
      automountServiceAccountToken: false,
      restartPolicy: 'Never',
      activeDeadlineSeconds: LIFE_SECONDS,
      containers: [sleeping],
      volumes: [{ name: 'tls', secret: { optional: true } }],
    },
  }) as object;
}
