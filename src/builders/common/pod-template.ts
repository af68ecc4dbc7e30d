import type { CommonCluster, CommonGroup } from '../../api/common/cluster.ts';
import { annotations } from '../../api/common/names.ts';
import { canonical } from '../../lib/digest.ts';
import { mergeByName } from '../../lib/merge-by-name.ts';
import { clusterLabels } from './child.ts';
import type { CommonIntent } from './pod-intent.ts';

type Json = Record<string, unknown>;

export const SAFE_TO_EVICT = 'cluster-autoscaler.kubernetes.io/safe-to-evict';

export const CONTAINER_SECURITY = {
  allowPrivilegeEscalation: false,
  readOnlyRootFilesystem: true,
  capabilities: { drop: ['ALL'] },
};

export const POD_SECURITY = {
  runAsNonRoot: true,
  fsGroup: 999,
  fsGroupChangePolicy: 'OnRootMismatch',
  seccompProfile: { type: 'RuntimeDefault' },
};

/** Keeps the pods with these labels apart. */
export function affinity(
  cluster: CommonCluster,
  { antiAffinity }: CommonIntent,
  alike: Record<string, string>,
): Json | undefined {
  if (!antiAffinity) return undefined;
  const term = {
    topologyKey: antiAffinity.topologyKey,
    labelSelector: { matchLabels: { ...clusterLabels(cluster), ...alike } },
  };
  return {
    podAntiAffinity: antiAffinity.required
      ? { requiredDuringSchedulingIgnoredDuringExecution: [term] }
      : { preferredDuringSchedulingIgnoredDuringExecution: [{ weight: 100, podAffinityTerm: term }] },
  };
}

export type PodMetadata = Record<'labels' | 'annotations', Record<string, string>>;

/** What a pod inherits, less whatever its template sets itself, and the record of which keys those are. */
export function inheritedBy(cluster: CommonCluster, group: CommonGroup, isEvictable: boolean): PodMetadata {
  const own = (group.podTemplate?.metadata ?? {}) as Record<string, Json | undefined>;
  const given = cluster.spec.inheritedMetadata;
  // Cluster Autoscaler would never choose a node whose pod has a budget that allows no eviction. With this it taints the
  // node, for which Howdah switches over, and its eviction still waits for the budget.
  const evictable = isEvictable ? { [SAFE_TO_EVICT]: 'true' } : undefined;
  const all = { labels: given.labels, annotations: { ...evictable, ...given.annotations } };
  const inherited = (part: 'labels' | 'annotations'): Record<string, string> =>
    Object.fromEntries(Object.entries(all[part]).filter(([key]) => !own[part]?.[key]));
  const keys = {
    labels: Object.keys(inherited('labels')).sort(),
    annotations: Object.keys(inherited('annotations')).sort(),
  };
  return {
    labels: inherited('labels'),
    annotations: { ...inherited('annotations'), [annotations.inheritedKeys]: canonical(keys) },
  };
}

export const fromField = (fieldPath: string): Json => ({ fieldRef: { apiVersion: 'v1', fieldPath } });

/** The generated pod, under the user's template. */
export function underTemplate(
  { engine }: CommonCluster,
  intent: CommonIntent,
  inherited: PodMetadata,
  own: { metadata?: Json; spec: Json },
): unknown {
  const metadata = {
    labels: { 'app.kubernetes.io/managed-by': 'howdah' },
    annotations: { 'kubectl.kubernetes.io/default-container': engine.container },
  };
  const generated = {
    metadata: mergeByName(mergeByName(metadata, own.metadata), inherited),
    spec: {
      enableServiceLinks: false,
      priorityClassName: intent.priorityClass,
      tolerations: intent.tolerations,
      imagePullSecrets: intent.imagePullSecrets,
      securityContext: POD_SECURITY,
      ...own.spec,
    },
  };
  const resources = { spec: { containers: [{ name: engine.container, resources: intent.resources }] } };
  return mergeByName(mergeByName(generated, intent.podTemplate), resources);
}
