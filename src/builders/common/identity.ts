import type { CommonCluster } from '../../api/common/cluster.ts';
import type { Manifest } from '../../api/common/objects.ts';
import { child } from './child.ts';

/** A ServiceAccount, and its rights. */
export function identity(
  cluster: CommonCluster,
  account: string,
  name: string,
  rules: object[],
  annotations?: Record<string, string>,
): Manifest[] {
  const binding = {
    roleRef: { apiGroup: 'rbac.authorization.k8s.io', kind: 'Role', name },
    subjects: [{ kind: 'ServiceAccount', name: account, namespace: cluster.namespace }],
  };
  return [
    child(cluster, { kind: 'ServiceAccount', name: account, annotations }),
    child(cluster, { kind: 'Role', name, body: { rules } }),
    child(cluster, { kind: 'RoleBinding', name, body: binding }),
  ];
}
