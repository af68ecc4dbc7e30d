import type { CommonCluster } from '../../api/common/cluster.ts';
import { annotations } from '../../api/common/names.ts';
import type { Manifest } from '../../api/common/objects.ts';
import type { RenamedKeys } from '../../api/common/published-secret.ts';
import { canonical } from '../../lib/digest.ts';
import { secret } from './child.ts';

/** A login's Secret, with its keys named as the spec wants. */
export function publishedSecret(
  cluster: CommonCluster,
  name: string,
  texts: Record<string, string>,
  marks: Record<string, string>,
  keys?: RenamedKeys,
): Manifest {
  const renamed = Object.entries(texts).map(([key, text]) => [keys?.[key] ?? key, text] as const);
  return secret(cluster, name, Object.fromEntries(renamed), {
    annotations: { ...marks, ...(keys && { [annotations.keys]: canonical(keys) }) },
  });
}

export interface CopyAddress {
  namespace: string;
  name: string;
}

/** The cluster's own namespace has the original. */
export const copiesOf = (cluster: CommonCluster, name: string, namespaces: string[] = []): CopyAddress[] =>
  [...new Set(namespaces)].filter((each) => each !== cluster.namespace).map((namespace) => ({ namespace, name }));

export const isSameCopy = (a: CopyAddress, b: CopyAddress): boolean => a.namespace === b.namespace && a.name === b.name;
