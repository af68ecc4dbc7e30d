import { childNames } from '../../api/common/child-names.ts';
import type { CommonGroup } from '../../api/common/cluster.ts';
import type { Resources } from '../../api/common/fields.ts';
import { annotations, labels } from '../../api/common/names.ts';
import type { Manifest } from '../../api/common/objects.ts';
import type { Failover } from '../../api/redis/failover.ts';
import { READINESS_PORT, REDIS, REDIS_PORT, redisNames, SENTINEL_PORT } from '../../api/redis/names.ts';
import { canonical } from '../../lib/digest.ts';
import { mergeByName } from '../../lib/merge-by-name.ts';
import { amountOf } from '../../lib/quantity.ts';
import type { RedisInstance } from '../../observe/redis/observation.ts';
import { clusterLabels } from '../common/child.ts';
import { disruptionBudget, instanceBudgets } from '../common/disruption-budgets.ts';
import { identity } from '../common/identity.ts';
import { type CommonIntent, commonIntent, templateHash } from '../common/pod-intent.ts';
import {
  affinity,
  CONTAINER_SECURITY,
  fromField,
  inheritedBy,
  type PodMetadata,
  underTemplate,
} from '../common/pod-template.ts';
import { workloadFor } from '../common/stateful-set.ts';

const SERVER_RESOURCES: Resources = { requests: { cpu: '100m', memory: '128Mi' } };
const SENTINEL_RESOURCES: Resources = { requests: { cpu: '20m', memory: '64Mi' } };

export const componentLabels = (isSentinel: boolean): Record<string, string> => ({
  [labels.component]: isSentinel ? 'sentinel' : 'server',
});

export function redisIntent(cluster: Failover, isSentinel: boolean): CommonIntent {
  const { spec, status, settings } = cluster;
  const image = spec.image ?? status.image ?? settings.redisImage;
  return isSentinel
    ? commonIntent(cluster, spec.sentinels, image, SENTINEL_RESOURCES)
    : commonIntent(cluster, spec, image, SERVER_RESOURCES);
}

/** The settings that follow from the pod. What `maxmemory` leaves of the limit is for a fork and for replicas' buffers. */
export function podDefaults({ spec }: Failover, { resources: { limits } }: CommonIntent): Record<string, string> {
  const share = (part: number): number => Math.floor(amountOf(limits?.memory ?? 0) * part);
  return {
    appendonly: spec.storage ? 'yes' : 'no',
    save: '',
    maxmemory: `${share(0.7)}`,
    // The server's own limit, of 64 MB for a minute, would have a full sync under load start again for ever.
    'client-output-buffer-limit': `replica ${share(0.2)} 0 0`,
  };
}

export const MOUNTS = [
  { name: 'data', mountPath: '/data' },
  { name: 'run', mountPath: '/run/howdah' },
  { name: 'group', mountPath: '/etc/howdah/group', readOnly: true },
  { name: 'tmp', mountPath: '/tmp' },
];

export const volumesOf = (cluster: Failover, claimName?: string): object[] => [
  {
    name: 'data',
    ...(claimName ? { persistentVolumeClaim: { claimName } } : { emptyDir: {} }),
  },
  { name: 'run', emptyDir: { medium: 'Memory' } },
  {
    name: 'group',
    secret: {
      secretName: redisNames.groupSecret(cluster),
      defaultMode: 0o440,
      items: [{ key: 'group.json', path: 'group.json' }],
    },
  },
  { name: 'tmp', emptyDir: {} },
];

function container(cluster: Failover, name: string, isSentinel: boolean, intent: CommonIntent): object {
  return {
    name: REDIS.container,
    image: intent.image,
    args: [isSentinel ? 'howdah-sentinel' : 'howdah-server'],
    env: [
      { name: 'HOWDAH_POD', valueFrom: fromField('metadata.name') },
      { name: 'HOWDAH_INSTANCE', value: name },
      { name: 'HOWDAH_NODE_HOST', valueFrom: fromField('status.hostIP') },
      ...(isSentinel ? [] : [{ name: 'HOWDAH_DEFAULTS', value: canonical(podDefaults(cluster, intent)) }]),
    ],
    ports: [{ name: 'redis', containerPort: isSentinel ? SENTINEL_PORT : REDIS_PORT, protocol: 'TCP' }],
    // There is no liveness probe, since loading or syncing takes as long as the data is large.
    readinessProbe: { httpGet: { port: READINESS_PORT }, periodSeconds: 1, timeoutSeconds: 3, failureThreshold: 3 },
    terminationMessagePolicy: 'FallbackToLogsOnError',
    securityContext: CONTAINER_SECURITY,
    volumeMounts: MOUNTS,
  };
}

export const inheritedByRedis = (cluster: Failover, group: CommonGroup): PodMetadata =>
  inheritedBy(cluster, group, group.instances > 1);

export function redisWorkload(cluster: Failover, { name, isSentinel, group, volume }: RedisInstance): Manifest {
  const intent = redisIntent(cluster, isSentinel);
  const label = isSentinel ? labels.sentinel : labels.instance;
  const spec = {
    serviceAccountName: redisNames.account(cluster),
    terminationGracePeriodSeconds: 60,
    affinity: affinity(cluster, intent, componentLabels(isSentinel)),
    containers: [container(cluster, name, isSentinel, intent)],
    volumes: volumesOf(cluster, group.storage && (volume?.name ?? name)),
  };
  const metadata = {
    labels: {
      ...clusterLabels(cluster),
      ...componentLabels(isSentinel),
      [label]: name,
      [labels.promotable]: String(!isSentinel),
      [labels.role]: null,
    },
    annotations: { [annotations.templateHash]: templateHash(intent) },
  };
  return workloadFor(
    cluster,
    name,
    label,
    mergeByName(underTemplate(cluster, intent, inheritedByRedis(cluster, group), { spec }), { metadata }),
  );
}

/** A pod writes the labels and annotations of its group's pods, and nothing else. */
export function redisAccess(cluster: Failover, instances: string[]): Manifest[] {
  const pods = { apiGroups: [''], resources: ['pods'] };
  const rules = [
    { ...pods, verbs: ['list'] },
    { ...pods, verbs: ['get', 'patch'], resourceNames: instances.map(childNames.pod) },
  ];
  const name = redisNames.account(cluster);
  return identity(cluster, name, name, rules, cluster.spec.serviceAccount.annotations);
}

export function redisBudgets(cluster: Failover): Manifest[] {
  const selector = { matchLabels: { ...clusterLabels(cluster), ...componentLabels(true) } };
  const minAvailable = cluster.spec.sentinels.instances - 1;
  return [
    ...instanceBudgets(cluster),
    ...(minAvailable > 0 ? [disruptionBudget(cluster, 'sentinels', { selector, minAvailable })] : []),
  ];
}
