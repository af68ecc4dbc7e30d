import { annotations, labels } from '../../../api/common/names.ts';
import type { Cluster } from '../../../api/postgres/cluster.ts';
import { type Group, groupOf } from '../../../api/postgres/groups.ts';
import { CONTAINER, METRICS_PORT, names, paths, PATRONI_PORT, POSTGRES_PORT } from '../../../api/postgres/names.ts';
import { canonical } from '../../../lib/digest.ts';
import { mergeByName } from '../../../lib/merge-by-name.ts';
import { clusterLabels, memberLabels } from '../child.ts';
import { connectionDefaults, memoryDefaults } from '../configuration/parameters.ts';
import { patroniLocalConfig } from '../configuration/patroni-local.ts';
import { postgresqlConf } from '../configuration/postgresql-conf.ts';
import { type PodIntent, podIntent, templateHash } from './pod-intent.ts';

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

function probe(path: string, timing: Json): Json {
  return { httpGet: { scheme: 'HTTPS', port: PATRONI_PORT, path }, timeoutSeconds: 5, ...timing };
}

function portsOnHosts({ spec: { hosts, port } }: Cluster): Json[] {
  const ports = hosts
    ? { PGPORT: port, HOWDAH_PATRONI_PORT: hosts.ports.patroni, HOWDAH_METRICS_PORT: hosts.ports.metrics }
    : {};
  return Object.entries(ports).map(([name, value]) => ({ name, value: String(value) }));
}

function container(cluster: Cluster, intent: PodIntent): Json {
  const field = (fieldPath: string): Json => ({ fieldRef: { apiVersion: 'v1', fieldPath } });
  return {
    name: CONTAINER,
    image: intent.image,
    env: [
      { name: 'HOWDAH_POD', valueFrom: field('metadata.name') },
      { name: 'HOWDAH_ADDRESS', valueFrom: field('status.podIP') },
      { name: 'HOWDAH_VERSION', value: String(cluster.spec.version) },
      { name: 'HOWDAH_PATRONI', value: canonical(patroniLocalConfig(cluster, intent)) },
      {
        name: 'HOWDAH_DEFAULTS',
        value: postgresqlConf({ ...memoryDefaults(intent.resources), ...connectionDefaults(cluster.spec) }),
      },
      ...portsOnHosts(cluster),
    ],
    ports: [
      { name: 'postgres', containerPort: POSTGRES_PORT, protocol: 'TCP' },
      { name: 'patroni', containerPort: PATRONI_PORT, protocol: 'TCP' },
      { name: 'metrics', containerPort: METRICS_PORT, protocol: 'TCP' },
    ],
    // A pod may wait at the gate for as long as it takes.
    startupProbe: probe('/liveness', { periodSeconds: 1, failureThreshold: 2 ** 31 - 1 }),
    readinessProbe: probe('/readiness', { periodSeconds: 1, failureThreshold: 6 }),
    // A frozen Patroni cannot demote its PostgreSQL, so the kubelet ends both.
    livenessProbe: probe('/liveness', { periodSeconds: 5, failureThreshold: 4, terminationGracePeriodSeconds: 5 }),
    terminationMessagePolicy: 'FallbackToLogsOnError',
    securityContext: CONTAINER_SECURITY,
    volumeMounts: [
      { name: 'data', mountPath: paths.data },
      { name: 'run', mountPath: paths.run },
      { name: 'tls', mountPath: paths.tls, readOnly: true },
      { name: 'remotes', mountPath: paths.remotes, readOnly: true },
      { name: 'monitoring', mountPath: paths.monitoring, readOnly: true },
      { name: 'tmp', mountPath: '/tmp' },
      { name: 'shm', mountPath: '/dev/shm' },
    ],
  };
}

function groupLabels({ name }: Group): Record<string, string> {
  return name ? { [labels.promotable]: 'false', [labels.readReplicas]: name } : { [labels.promotable]: 'true' };
}

function affinity(cluster: Cluster, group: Group, { antiAffinity }: PodIntent): Json | undefined {
  if (!antiAffinity) return undefined;
  const term = {
    topologyKey: antiAffinity.topologyKey,
    labelSelector: { matchLabels: { ...clusterLabels(cluster), ...groupLabels(group) } },
  };
  return {
    podAntiAffinity: antiAffinity.required
      ? { requiredDuringSchedulingIgnoredDuringExecution: [term] }
      : { preferredDuringSchedulingIgnoredDuringExecution: [{ weight: 100, podAffinityTerm: term }] },
  };
}

/** What a pod inherits, less whatever its template sets itself, and the record of which keys those are. */
export function inheritedPodMetadata(
  cluster: Cluster,
  group: Group,
): Record<'labels' | 'annotations', Record<string, string>> {
  const own = (group.podTemplate?.metadata ?? {}) as Record<string, Json | undefined>;
  const { inheritedMetadata: given, instances, hosts } = cluster.spec;
  // Cluster Autoscaler would never choose a node whose pod has a budget that allows no eviction. With this it taints the
  // node, for which Howdah switches over, and its eviction still waits for the budget.
  const evictable = !hosts && (instances > 1 || group.name) ? { [SAFE_TO_EVICT]: 'true' } : undefined;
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

/** What members and scratch pods share: the generated pod, under the user's template. */
export function basePod(cluster: Cluster, group: Group, data: Json, isMember: boolean): unknown {
  const intent = podIntent(cluster, group);
  const generated = {
    metadata: mergeByName(
      {
        labels: { 'app.kubernetes.io/managed-by': 'howdah' },
        annotations: {
          'kubectl.kubernetes.io/default-container': CONTAINER,
          [annotations.version]: `${cluster.spec.version}`,
        },
      },
      inheritedPodMetadata(cluster, group),
    ),
    spec: {
      serviceAccountName: cluster.name,
      enableServiceLinks: false,
      priorityClassName: intent.priorityClass,
      terminationGracePeriodSeconds: 120,
      affinity: isMember ? affinity(cluster, group, intent) : undefined,
      securityContext: POD_SECURITY,
      containers: [container(cluster, intent)],
      volumes: [
        { name: 'data', ...data },
        { name: 'run', emptyDir: { medium: 'Memory' } },
        { name: 'tls', secret: { secretName: names.tlsSecret(cluster.name), defaultMode: 0o440 } },
        // Always there, so that turning backups or monitoring on restarts nothing.
        {
          name: 'remotes',
          secret: { secretName: names.remotesSecret(cluster.name), optional: true, defaultMode: 0o440 },
        },
        { name: 'monitoring', configMap: { name: names.monitoring(cluster.name), optional: true } },
        { name: 'tmp', emptyDir: {} },
        // The runtime's 64 MiB is too little for parallel queries.
        { name: 'shm', emptyDir: { medium: 'Memory' } },
      ],
    },
  };
  const resources = { spec: { containers: [{ name: CONTAINER, resources: intent.resources }] } };
  return mergeByName(mergeByName(generated, intent.podTemplate), resources);
}

export function podTemplate(cluster: Cluster, instance: string, claimName: string): unknown {
  const group = groupOf(cluster, instance);
  const intent = podIntent(cluster, group);
  const imposed = {
    metadata: {
      labels: {
        ...memberLabels(cluster),
        [labels.instance]: instance,
        ...groupLabels(group),
        [labels.delayed]: String(!!intent.readReplica?.applyDelayMs),
        [labels.role]: null,
      },
      annotations: { [annotations.templateHash]: templateHash(intent) },
    },
  };
  return mergeByName(basePod(cluster, group, { persistentVolumeClaim: { claimName } }, true), imposed);
}
