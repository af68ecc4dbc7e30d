import { quorumOf } from '../../builders/redis/group-file.ts';
import type { RedisInstance, RedisObservation } from '../../observe/redis/observation.ts';
import {
  certificateExpiry,
  type ClusterMetrics,
  commonMetrics,
  lastDrillFailed,
  type MetricDefinition,
  secondsOf,
} from '../common/metrics.ts';
import { isWorking } from './members/health.ts';

function workingOf(observation: RedisObservation, instances: RedisInstance[]): number {
  return instances.filter((each) => isWorking(observation, each)).length;
}

const definitions: Record<string, MetricDefinition<RedisObservation>> = {
  ...commonMetrics,
  certificate_expiry_timestamp_seconds: {
    ...certificateExpiry,
    samples: (observation) => (observation.cluster.spec.tls.enabled ? certificateExpiry.samples(observation) : []),
  },
  ready_instances: {
    help: 'How many servers are the master, or in sync with it.',
    samples: (observation) => [[workingOf(observation, observation.instances)]],
  },
  ready_sentinels: {
    help: 'How many Sentinels are ready.',
    samples: (observation) => [[workingOf(observation, observation.sentinels)]],
  },
  needed_sentinels: {
    help: 'How many Sentinels a failover takes: the quorum, and more than half.',
    samples: ({ cluster }) => [[Math.max(quorumOf(cluster), Math.floor(cluster.spec.sentinels.instances / 2) + 1)]],
  },
  lag_bytes: {
    help: 'Writes that a replica has yet to confirm.',
    labels: ['member'],
    samples: ({ cluster }) => cluster.status.instances?.map(({ name, lagBytes }) => [lagBytes, { member: name }]) ?? [],
  },
  volume_used_ratio: {
    help: "How full a server's volume is, in twentieths.",
    labels: ['member'],
    samples: ({ instances }) =>
      instances.map(({ name, pod }) => [
        pod?.volume ? pod.probe && pod.probe.usedBytes / pod.probe.diskBytes : undefined,
        { member: name },
      ]),
  },
  last_backup_timestamp_seconds: {
    help: 'When the newest backup ended, or 0 if the group has a repository and no backup.',
    samples: ({ cluster: { spec, status } }) =>
      spec.backup.repositories.length > 0 ? [[secondsOf(status.lastBackupAt) ?? 0]] : [],
  },
  last_drill_failed: lastDrillFailed,
};

export const redisMetrics: ClusterMetrics<RedisObservation> = {
  prefix: 'howdah_redis',
  nameLabel: 'redisfailover',
  definitions,
};
