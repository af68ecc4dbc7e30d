import type { Observation } from '../../observe/postgres/observation.ts';
import { isPromotable } from '../common/members.ts';
import {
  certificateExpiry,
  type ClusterMetrics,
  commonMetrics,
  lastDrillFailed,
  type MetricDefinition,
  secondsOf,
} from '../common/metrics.ts';
import { isUp } from './members/health.ts';

const definitions: Record<string, MetricDefinition<Observation>> = {
  ...commonMetrics,
  certificate_expiry_timestamp_seconds: certificateExpiry,
  ready_instances: {
    help: 'How many instances that may become primary are it, or follow it.',
    samples: (observation) => [
      [observation.instances.filter((each) => isPromotable(each) && isUp(observation, each)).length],
    ],
  },
  lag_bytes: {
    help: "WAL that a replica has yet to receive, or a standby cluster's leader to replay.",
    labels: ['member'],
    samples: ({ cluster: { status } }) =>
      status.instances?.map(({ name, role, lagBytes }) => [
        role === 'primary' ? status.standby?.lagBytes : lagBytes,
        { member: name },
      ]) ?? [],
  },
  last_backup_timestamp_seconds: {
    help: 'When the newest backup in a repository ended, or 0 if it has none.',
    labels: ['repository'],
    samples: ({ cluster }) =>
      cluster.status.repositories?.map(({ name, backups }) => [
        secondsOf(backups?.at(-1)?.finishedAt) ?? 0,
        { repository: name },
      ]) ?? [],
  },
  archive_backlog_bytes: {
    help: 'The WAL that waits for a repository.',
    labels: ['repository'],
    samples: ({ cluster }) =>
      cluster.status.repositories?.map(({ name, backlog }) => [backlog?.bytes ?? 0, { repository: name }]) ?? [],
  },
  archive_disk_full_timestamp_seconds: {
    help: "When the WAL that waits for a repository would fill the primary's disk, or +Inf unless it grows.",
    labels: ['repository'],
    samples: ({ cluster }) =>
      cluster.status.repositories?.map(({ name, backlog }) => [
        secondsOf(backlog?.diskFullAt) ?? Infinity,
        { repository: name },
      ]) ?? [],
  },
  import_lag_bytes: {
    help: 'The WAL whose changes an import has yet to apply.',
    labels: ['database'],
    samples: ({ cluster }) =>
      cluster.status.import?.databases?.map(({ name, lagBytes }) => [lagBytes, { database: name }]) ?? [],
  },
  import_held_bytes: {
    help: 'The WAL that the sending side of an import keeps for it.',
    labels: ['database'],
    samples: ({ cluster }) =>
      cluster.status.import?.databases?.map(({ name, heldBytes }) => [heldBytes, { database: name }]) ?? [],
  },
  last_drill_failed: lastDrillFailed,
};

export const postgresMetrics: ClusterMetrics<Observation> = {
  prefix: 'howdah_cluster',
  nameLabel: 'pgcluster',
  definitions,
};
