import { API_VERSION, labels as ours } from '../../../api/common/names.ts';
import type { Manifest } from '../../../api/common/objects.ts';
import type { Cluster } from '../../../api/postgres/cluster.ts';

export interface RunRequest {
  name: string;
  type: string;
  repository?: string;
  labels: Record<string, string>;
}

/** A backup or a drill that Howdah asks of itself. It has no owner, since a backup outlives its cluster. */
export function runRequest(cluster: Cluster, { name, type, repository, labels }: RunRequest): Manifest {
  const inherited = cluster.spec.inheritedMetadata;
  const metadata = {
    name: `${cluster.name}.${name}`,
    namespace: cluster.namespace,
    labels: { ...inherited.labels, ...labels, [ours.cluster]: cluster.name },
    annotations: inherited.annotations,
  };
  const [kind, spec] =
    type === 'drill'
      ? (['PostgresOperation', { type: 'Drill', restore: repository && { repository: { name: repository } } }] as const)
      : (['PostgresBackup', { type, repository }] as const);
  return { apiVersion: API_VERSION, kind, metadata, spec: { cluster: cluster.name, ...spec } };
}
