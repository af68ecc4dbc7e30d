import type { LiveObject } from '../common/objects.ts';
import type { Settings } from '../operator/settings.ts';
import type { ClusterSpec } from './cluster-spec.ts';
import type { ClusterStatus } from './cluster-status.ts';

export interface ClusterResource extends LiveObject {
  spec?: unknown;
  status?: ClusterStatus;
}

/** All that a builder needs to know. */
export interface Cluster {
  name: string;
  namespace: string;
  uid: string;
  spec: ClusterSpec;
  status: ClusterStatus;
  settings: Settings;
}

/** It follows another cluster, and takes no writes. */
export const isStandby = ({ spec }: Pick<Cluster, 'spec'>): boolean => !!spec.standby?.enabled;
