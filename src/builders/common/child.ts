import type { CommonCluster } from '../../api/common/cluster.ts';
import { annotations, API_VERSION, labels } from '../../api/common/names.ts';
import { isKeptKind, type Kind, kinds, type Manifest } from '../../api/common/objects.ts';
import { digest } from '../../lib/digest.ts';

type Strings = Record<string, string>;

export function clusterLabels(cluster: CommonCluster): Strings {
  return { [cluster.engine.label]: cluster.name, [labels.clusterUID]: cluster.uid };
}

export interface ChildParts {
  kind: Kind;
  name: string;
  labels?: Strings;
  annotations?: Strings;
  body?: Record<string, unknown>;
  /** It goes with the cluster, though it is of a kind that is kept. */
  disposable?: boolean;
}

/** Gives an object the metadata that every child has. */
export function child(cluster: CommonCluster, parts: ChildParts): Manifest {
  const inherited = cluster.spec.inheritedMetadata;
  const owner = {
    apiVersion: API_VERSION,
    kind: cluster.engine.kind,
    name: cluster.name,
    uid: cluster.uid,
    // Not blockOwnerDeletion: a pod on a dead node would hold a foreground deletion for ever.
    controller: true,
  };
  const metadata = {
    name: parts.name,
    namespace: cluster.namespace,
    labels: {
      'app.kubernetes.io/managed-by': 'howdah',
      ...inherited.labels,
      ...parts.labels,
      ...clusterLabels(cluster),
    },
    annotations: { ...inherited.annotations, ...parts.annotations },
    ownerReferences: isKeptKind(parts.kind) && !parts.disposable ? undefined : [owner],
  };
  // A hash of a Secret's data would let those who may only see metadata guess at a password.
  metadata.annotations[annotations.appliedHash] = digest([metadata, parts.kind === 'Secret' ? null : parts.body]);
  return { apiVersion: kinds[parts.kind].apiVersion, kind: parts.kind, metadata, ...parts.body };
}

export function secret(
  cluster: CommonCluster,
  name: string,
  texts: Strings,
  more: Pick<ChildParts, 'disposable' | 'annotations'> = {},
): Manifest {
  const data = Object.entries(texts).map(([key, text]) => [key, Buffer.from(text).toString('base64')]);
  return child(cluster, { kind: 'Secret', name, ...more, body: { data: Object.fromEntries(data) } });
}
