import type { CommonCluster } from '../../api/common/cluster.ts';
import { API_VERSION } from '../../api/common/names.ts';
import type { Manifest } from '../../api/common/objects.ts';

export interface RunRequest {
  name: string;
  type: string;
  repository?: string;
  labels: Record<string, string>;
}

/** A backup or a drill that Howdah asks of itself. It has no owner, since a backup outlives its cluster. */
export function runRequest(cluster: CommonCluster, { name, type, repository, labels }: RunRequest): Manifest {
  const inherited = cluster.spec.inheritedMetadata;
  const metadata = {
    name: `${cluster.name}.${name}`,
    namespace: cluster.namespace,
    labels: { ...inherited.labels, ...labels, [cluster.engine.label]: cluster.name },
    annotations: inherited.annotations,
  };
  const [operationKind, backupKind] = cluster.engine.runKinds;
  const [kind, spec] =
    type === 'drill'
      ? ([operationKind, { type: 'Drill', restore: repository && { repository: { name: repository } } }] as const)
      : ([backupKind, { type, repository }] as const);
  return { apiVersion: API_VERSION, kind, metadata, spec: { cluster: cluster.name, ...spec } };
}
