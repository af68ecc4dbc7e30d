import { Gauge, type Registry } from 'prom-client';
import { expiryOf } from '../builders/common/certificates/certificate-checks.ts';
import { tlsSecretsOf } from '../builders/postgres/certificates.ts';
import { isPromotable } from '../machines/common/members.ts';
import { isUp } from '../machines/postgres/members/health.ts';
import type { Observation } from '../observe/postgres/observation.ts';

type Sample = [value: number | undefined, labels?: Record<string, string>];

interface Definition {
  help: string;
  labels?: string[];
  samples(observation: Observation): Sample[];
}

const seconds = (time?: string): number | undefined => (time ? Date.parse(time) / 1000 : undefined);

const definitions: Record<string, Definition> = {
  state: {
    help: '1 for the state that the cluster is in.',
    labels: ['state', 'pause'],
    samples: ({ cluster: { status } }) =>
      status.state ? [[1, { state: status.state, pause: status.pause ?? '' }]] : [],
  },
  condition: {
    help: '1 if the condition holds, and 0 if not.',
    labels: ['condition', 'reason'],
    samples: ({ cluster }) =>
      cluster.status.conditions?.map(({ type, status, reason }) => [
        Number(status === 'True'),
        { condition: type, reason },
      ]) ?? [],
  },
  instances: {
    help: 'How many instances that may become primary the spec asks for.',
    samples: ({ cluster }) => [[cluster.spec.instances]],
  },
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
        seconds(backups?.at(-1)?.finishedAt) ?? 0,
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
        seconds(backlog?.diskFullAt) ?? Infinity,
        { repository: name },
      ]) ?? [],
  },
  last_drill_failed: {
    help: '1 if the last drill failed, and 0 if it succeeded.',
    samples: ({ cluster: { status } }) => [[status.lastDrill && Number(status.lastDrill.phase === 'Failed')]],
  },
  certificate_expiry_timestamp_seconds: {
    help: 'When the certificate that clients are served expires.',
    samples: (observation) => [[expiryOf(tlsSecretsOf(observation).tls, 'tls') / 1000 || undefined]],
  },
};

/** Read from what the machines last observed, at each scrape, so a cluster that is gone leaves nothing behind. */
export function registerClusterMetrics(registry: Registry, observations: () => Observation[]): void {
  for (const [name, definition] of Object.entries(definitions)) {
    const gauge = new Gauge<string>({
      name: `howdah_cluster_${name}`,
      help: definition.help,
      labelNames: ['namespace', 'pgcluster', ...(definition.labels ?? [])],
      registers: [],
      collect() {
        this.reset();
        for (const observation of observations()) {
          const { namespace, name: pgcluster } = observation.cluster;
          for (const [value, labels] of definition.samples(observation))
            if (value !== undefined) this.set({ namespace, pgcluster, ...labels }, value);
        }
      },
    });
    registry.registerMetric(gauge);
  }
}
