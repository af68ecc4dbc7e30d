import type { CommonCluster, CommonResource } from '../common/cluster.ts';
import type { ClusterSpec } from './cluster-spec.ts';
import type { ClusterStatus } from './cluster-status.ts';

export interface ClusterResource extends CommonResource {
  status?: ClusterStatus;
}

/** All that a builder needs to know. */
export interface Cluster extends CommonCluster {
  /** Its `version` and `image` are those in force. */
  spec: ClusterSpec;
  /** Those of the manifest. */
  declared?: Pick<ClusterSpec, 'version' | 'image'>;
  status: ClusterStatus;
}

/** It follows another cluster, and takes no writes. */
export const isStandby = ({ spec }: Pick<Cluster, 'spec'>): boolean => !!spec.standby?.enabled;

/** Matches the slot of any instance that this cluster has or has had, in PostgreSQL and in JavaScript. */
export const instanceSlotPattern = ({ name, spec }: Cluster): string =>
  `^${name.replaceAll('-', '_')}_${spec.hosts ? '[a-z][a-z0-9_]*' : '([a-z][a-z0-9_]*_r)?[0-9]+'}_0$`;
