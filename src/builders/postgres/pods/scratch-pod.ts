import { annotations, labels } from '../../../api/common/names.ts';
import type { Manifest, Metadata } from '../../../api/common/objects.ts';
import type { Cluster } from '../../../api/postgres/cluster.ts';
import { groupOf } from '../../../api/postgres/groups.ts';
import { CONTAINER, names, type ScratchPurpose } from '../../../api/postgres/names.ts';
import { mergeByName } from '../../../lib/merge-by-name.ts';
import { child } from '../../common/child.ts';
import { SAFE_TO_EVICT } from '../../common/pod-template.ts';
import { sourceClaimOf } from './pod-intent.ts';
import { basePod } from './pod-template.ts';

export interface Scratch {
  purpose: ScratchPurpose;
  /** The UID of what it works for. */
  of: string;
}

export const sleeping = {
  name: CONTAINER,
  args: ['sleep', 'infinity'],
  startupProbe: null,
  readinessProbe: null,
  livenessProbe: null,
  lifecycle: null,
};

/** It only sleeps. A task is started in it, and it is deleted afterwards, so no sidecar can keep it from ending. */
export function scratchPod(cluster: Cluster, { purpose, of }: Scratch, claimName?: string): Manifest {
  const group = groupOf(cluster, names.instance(cluster.name, 1));
  const data = claimName ? { persistentVolumeClaim: { claimName } } : { emptyDir: {} };
  const sourceClaim = sourceClaimOf(cluster, names.scratch(cluster.name, purpose), of);
  const { metadata, spec } = mergeByName(basePod(cluster, group, data, false, sourceClaim), {
    metadata: {
      labels: { [labels.scratch]: purpose },
      annotations: { [annotations.scratchFor]: of, [SAFE_TO_EVICT]: null },
    },
    spec: {
      hostname: purpose,
      containers: [sleeping],
    },
  }) as { metadata: Metadata; spec: object };
  const name = names.pod(names.scratch(cluster.name, purpose));
  return child(cluster, {
    kind: 'Pod',
    name,
    labels: metadata.labels,
    annotations: metadata.annotations,
    body: { spec },
  });
}
