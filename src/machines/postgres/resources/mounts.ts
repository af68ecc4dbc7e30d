import type { PatchMetadata } from '../../../actors/common/patch-metadata.ts';
import { annotations } from '../../../api/common/names.ts';
import { type LiveObject, referenceTo } from '../../../api/common/objects.ts';
import { names } from '../../../api/postgres/names.ts';
import { timestamp } from '../../../lib/time.ts';
import { childOf } from '../../../observe/common/observation.ts';
import type { InstancePod } from '../../../observe/postgres/observation.ts';
import type { Decision } from '../../cluster/types.ts';
import type { Rule } from '../types.ts';

function refresh(pods: InstancePod[], mounted: (LiveObject | undefined)[]): Decision<PatchMetadata>[] {
  const changedAt = Math.max(...mounted.map((object) => Date.parse(object?.appliedAt ?? '') || 0));
  return pods.flatMap(({ object, createdAt, terminating }): Decision<PatchMetadata>[] => {
    const { name, annotations: found = {} } = object.metadata;
    const refreshedAt = Date.parse(found[annotations.refreshedAt] ?? '') || createdAt;
    if (terminating || !(refreshedAt < changedAt)) return [];
    const changes = { [annotations.refreshedAt]: timestamp(changedAt) };
    return [
      {
        reason: `Having the kubelet refresh the files of ${name}`,
        command: { type: 'PatchMetadata', subject: name, target: referenceTo(object), annotations: changes },
      },
    ];
  });
}

export const refreshMounts: Rule<PatchMetadata> = (observation) => {
  const { cluster, instances, poolerPods } = observation;
  return [
    ...refresh(
      instances.flatMap(({ pod }) => pod ?? []),
      [
        childOf(observation, 'Secret', names.tlsSecret(cluster.name)),
        childOf(observation, 'ConfigMap', names.monitoring(cluster.name)),
      ],
    ),
    ...refresh(poolerPods, [childOf(observation, 'Secret', names.poolers(cluster.name))]),
  ];
};
