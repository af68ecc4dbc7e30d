import type { Resources } from '../../../api/common/fields.ts';
import type { Cluster } from '../../../api/postgres/cluster.ts';
import type { Group } from '../../../api/postgres/groups.ts';
import { imageOf } from '../../../api/postgres/versions.ts';
import { millisecondsOf } from '../../../lib/time.ts';
import { type CommonIntent, commonIntent } from '../../common/pod-intent.ts';

export interface PodIntent extends CommonIntent {
  /** On hosts, where no Service stands before it. */
  port?: number;
  readReplica?: { synchronous: boolean; applyDelayMs?: number };
}

const DEFAULT_RESOURCES: Resources = { requests: { cpu: '100m', memory: '512Mi' } };

export function podIntent(cluster: Cluster, group: Group): PodIntent {
  const { hosts, port } = cluster.spec;
  const applyDelayMs = millisecondsOf(group.applyDelay ?? '') || undefined;
  return {
    ...commonIntent(cluster, group, imageOf(cluster), DEFAULT_RESOURCES),
    ...(hosts && { priorityClass: undefined, port }),
    readReplica: group.name ? { synchronous: group.synchronous, applyDelayMs } : undefined,
  };
}
