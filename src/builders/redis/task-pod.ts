import { uniqueNameOf } from '../../api/common/cluster.ts';
import { annotations, labels } from '../../api/common/names.ts';
import type { Manifest, Metadata } from '../../api/common/objects.ts';
import { anchored, claimsOf } from '../../api/common/repository.ts';
import type { RedisRepository } from '../../api/redis/backup-spec.ts';
import type { Failover } from '../../api/redis/failover.ts';
import { READINESS_PORT, REDIS, redisNames } from '../../api/redis/names.ts';
import { canonical } from '../../lib/digest.ts';
import { mergeByName } from '../../lib/merge-by-name.ts';
import { amountOf, MiB } from '../../lib/quantity.ts';
import { child } from '../common/child.ts';
import { CONTAINER_SECURITY, inheritedBy, underTemplate } from '../common/pod-template.ts';
import { repositoryVolumes } from '../common/repository-volumes.ts';
import { MOUNTS, podDefaults, redisIntent, volumesOf } from './pods.ts';
import { resticCredentials, resticTarget } from './restic.ts';

/** What restic needs, beside the keys. */
const TOOL_BYTES = 256 * MiB;

/** What `howdah-task` is asked to do. Snapshots are told apart by their tags. */
export type TaskRequest =
  | { kind: 'backup'; instances: string[]; run: string; tags: string[]; keep?: number }
  | { kind: 'drill' | 'restore'; backup: string; tags: string[] }
  | { kind: 'purge'; tagSets: string[][] };

export const tagsOf = ({ uid }: Failover, schedule?: string): string[] => [
  `group=${uid}`,
  ...(schedule ? [`schedule=${schedule}`] : []),
];

/** An earlier group of this name gave its backups the same. */
export const nameTagOf = ({ namespace, name }: Failover): string => `name=${namespace}/${name}`;

/** A PostgresCluster of the same name may use the same bucket. */
export const withPath = (repository: RedisRepository, cluster: Failover): RedisRepository =>
  anchored(repository, { namespace: cluster.namespace, name: uniqueNameOf(cluster) });

export function ownRepository(cluster: Failover, name?: string): RedisRepository | undefined {
  const found = cluster.spec.backup.repositories.find((each) => each.name === (name ?? each.name));
  return found && withPath(found, cluster);
}

export function describeNoRepository({ name, spec }: Failover, wanted?: string): string {
  const known = spec.backup.repositories.map((each) => each.name).join(', ');
  return known ? `${name} has no repository ${wanted}. It has ${known}` : `${name} has no backup.repositories`;
}

/** The servers never hold a repository's credentials, and restic takes none of their memory. */
export function taskPod(cluster: Failover, of: string, repository: RedisRepository, request: TaskRequest): Manifest {
  const intent = redisIntent(cluster, false);
  const memoryBytes = amountOf(intent.resources.limits?.memory ?? 0);
  const container = {
    name: REDIS.container,
    image: intent.image,
    args: ['howdah-task'],
    env: [
      { name: 'HOWDAH_INSTANCE', value: request.kind },
      {
        name: 'HOWDAH_TASK',
        value: canonical({
          ...request,
          repository: resticTarget(repository),
          memoryBytes,
          diskBytes: amountOf(cluster.spec.storage?.size ?? 0),
        }),
      },
      { name: 'HOWDAH_DEFAULTS', value: canonical(podDefaults(cluster, intent)) },
      ...resticCredentials(repository),
    ],
    readinessProbe: request.kind === 'restore' ? { tcpSocket: { port: READINESS_PORT }, periodSeconds: 1 } : undefined,
    terminationMessagePolicy: 'FallbackToLogsOnError',
    securityContext: CONTAINER_SECURITY,
    volumeMounts: MOUNTS,
  };
  const own = {
    serviceAccountName: redisNames.account(cluster),
    restartPolicy: 'Never',
    // restic takes a lock for stale if it has its own host name and a process that it cannot find.
    hostname: `group-${cluster.uid}`,
    containers: [container],
    volumes: volumesOf(cluster),
  };
  const limits = memoryBytes > 0 ? { memory: `${memoryBytes + TOOL_BYTES}` } : {};
  const { metadata, spec } = mergeByName(
    mergeByName(
      underTemplate(cluster, intent, inheritedBy(cluster, cluster.spec, false), { spec: own }),
      repositoryVolumes(REDIS.container, claimsOf([repository])),
    ),
    {
      metadata: { labels: { [labels.scratch]: request.kind }, annotations: { [annotations.scratchFor]: of } },
      spec: { containers: [{ name: REDIS.container, resources: { limits } }] },
    },
  ) as { metadata: Metadata; spec: object };
  const name = redisNames.taskPod(cluster, request.kind);
  return child(cluster, {
    kind: 'Pod',
    name,
    labels: metadata.labels,
    annotations: metadata.annotations,
    body: { spec },
  });
}
