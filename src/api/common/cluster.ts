import type { Settings } from '../operator/settings.ts';
import type { CommonSpec, Storage } from './cluster-spec.ts';
import type { CommonStatus } from './cluster-status.ts';
import type { Resources } from './fields.ts';
import type { Kind, LiveObject } from './objects.ts';

/** How an engine's objects are told from another's. */
export interface EngineNames {
  kind: Kind;
  /** That of its operations, and then that of its backups. */
  runKinds: [Kind, Kind];
  /** Its objects have this label, with the cluster's name. */
  label: string;
  /** The database's, in each pod. */
  container: string;
  /** Follows a cluster's name wherever one of another kind could have the same. It is empty, or begins with a dot. */
  suffix: string;
  /** The roles that log in with a certificate of the cluster's CA, by the name that it is filed under. */
  certificateLogins: Record<string, string>;
}

/** Instances that are alike. */
export interface CommonGroup {
  /** Those that may become primary have none. */
  name?: string;
  instances: number;
  storage?: Storage;
  resources?: Resources;
  podTemplate?: Record<string, unknown>;
}

export interface CommonResource extends LiveObject {
  spec?: unknown;
  status?: CommonStatus;
}

/** What is known of a cluster of any database. */
export interface CommonCluster {
  engine: EngineNames;
  name: string;
  namespace: string;
  uid: string;
  spec: CommonSpec;
  status: CommonStatus;
  settings: Settings;
}

/** Its name, made unique among the clusters of all kinds in its namespace. */
export const uniqueNameOf = ({ name, engine }: Pick<CommonCluster, 'name' | 'engine'>): string => name + engine.suffix;
