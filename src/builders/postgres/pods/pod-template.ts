import { annotations, labels } from '../../../api/common/names.ts';
import type { Manifest } from '../../../api/common/objects.ts';
import type { Cluster } from '../../../api/postgres/cluster.ts';
import { type Group, groupOf } from '../../../api/postgres/groups.ts';
import { CONTAINER, METRICS_PORT, names, PATRONI_PORT, POSTGRES_PORT, paths } from '../../../api/postgres/names.ts';
import { canonical } from '../../../lib/digest.ts';
import { mergeByName } from '../../../lib/merge-by-name.ts';
import { templateHash } from '../../common/pod-intent.ts';
import {
  affinity,
  CONTAINER_SECURITY,
  fromField,
  inheritedBy,
  type PodMetadata,
  underTemplate,
} from '../../common/pod-template.ts';
import { repositoryVolumes } from '../../common/repository-volumes.ts';
import { workloadFor } from '../../common/stateful-set.ts';
import { connectionDefaults, memoryDefaults } from '../configuration/parameters.ts';
import { patroniLocalConfig } from '../configuration/patroni-local.ts';
import { postgresqlConf } from '../configuration/postgresql-conf.ts';
import { memberLabels } from '../store.ts';
import { logFormatVariable, type PodIntent, podIntent, sourceClaimOf } from './pod-intent.ts';

type Json = Record<string, unknown>;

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
  return {
    name: CONTAINER,
    image: intent.image,
    env: [
      { name: 'HOWDAH_POD', valueFrom: fromField('metadata.name') },
      { name: 'HOWDAH_ADDRESS', valueFrom: fromField('status.podIP') },
      { name: 'HOWDAH_VERSION', value: String(cluster.spec.version) },
      { name: 'HOWDAH_PATRONI', value: canonical(patroniLocalConfig(cluster, intent)) },
      {
        name: 'HOWDAH_DEFAULTS',
        value: postgresqlConf({ ...memoryDefaults(intent.resources), ...connectionDefaults(cluster.spec) }),
      },
      ...portsOnHosts(cluster),
      ...logFormatVariable(cluster),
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

export function inheritedPodMetadata(cluster: Cluster, group: Group): PodMetadata {
  const { instances, hosts } = cluster.spec;
  return inheritedBy(cluster, group, !hosts && (instances > 1 || !!group.name));
}

/** What members and scratch pods share. */
export function basePod(cluster: Cluster, group: Group, data: Json, isMember: boolean, sourceClaim?: string): unknown {
  const intent = podIntent(cluster, group);
  const generated = {
    metadata: { annotations: { [annotations.version]: `${cluster.spec.version}` } },
    spec: {
      serviceAccountName: cluster.name,
      terminationGracePeriodSeconds: 120,
      affinity: isMember ? affinity(cluster, intent, groupLabels(group)) : undefined,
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
  const claims = [...new Set([...(intent.repositoryClaims ?? []), ...(sourceClaim ? [sourceClaim] : [])])];
  const withRepositories = mergeByName(generated, repositoryVolumes(CONTAINER, claims)) as typeof generated;
  return underTemplate(cluster, intent, inheritedPodMetadata(cluster, group), withRepositories);
}

const walVolume = (claimName: string): Json => ({
  containers: [{ name: CONTAINER, volumeMounts: [{ name: 'howdah-wal', mountPath: paths.wal }] }],
  volumes: [{ name: 'howdah-wal', persistentVolumeClaim: { claimName: names.walVolume(claimName) } }],
});

export function podTemplate(cluster: Cluster, instance: string, claimName: string, hasWALVolume = false): unknown {
  const group = groupOf(cluster, instance);
  const intent = podIntent(cluster, group, hasWALVolume);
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
    spec: hasWALVolume ? walVolume(claimName) : undefined,
  };
  const data = { persistentVolumeClaim: { claimName } };
  return mergeByName(basePod(cluster, group, data, true, sourceClaimOf(cluster, instance)), imposed);
}

export function statefulSet(cluster: Cluster, instance: string, claimName: string, hasWALVolume = false): Manifest {
  return workloadFor(cluster, instance, labels.instance, podTemplate(cluster, instance, claimName, hasWALVolume));
}
