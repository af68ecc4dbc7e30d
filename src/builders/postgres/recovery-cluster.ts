import { MAX_CLUSTER_NAME } from '../../api/common/child-names.ts';
import { API_VERSION } from '../../api/common/names.ts';
import type { Manifest } from '../../api/common/objects.ts';
import { anchored, type OwnRepository } from '../../api/common/repository.ts';
import type { Cluster, ClusterResource } from '../../api/postgres/cluster.ts';
import { POSTGRES } from '../../api/postgres/names.ts';
import { imageOf } from '../../api/postgres/versions.ts';
import { digest } from '../../lib/digest.ts';
import { amountOf, GiB, MiB } from '../../lib/quantity.ts';

/** A copy's subscriptions and jobs would take changes, and do work, that are meant for the original. */
const INERT = { max_logical_replication_workers: 0, 'cron.launch_active_jobs': 'off' };

/** By these, a GitOps tool would take it for one of its own, and remove it. */
const TRACKING_LABEL =
  /^(app\.kubernetes\.io\/(instance|managed-by)$|applyset\.kubernetes\.io\/)|(fluxcd|argoproj)\.io\//;

function sizeFor({ spec, status }: Cluster, liveBytes: number): string {
  const backedUp = (status.repositories ?? []).flatMap(({ backups = [] }) => backups.map(({ sizeBytes }) => sizeBytes));
  const needed = 1.25 * Math.max(liveBytes, ...backedUp) + GiB / 4;
  return `${Math.ceil(Math.max(needed, amountOf(spec.storage.size)) / MiB)}Mi`;
}

/** The scratch copy of `howdah recover`: one instance that nobody can log in to, and that writes to no repository. */
export function recoveryCluster(
  { metadata }: ClusterResource,
  cluster: Cluster,
  { repository, time, liveBytes }: { repository: OwnRepository; time: string; liveBytes: number },
): Manifest {
  const { version, resources, podTemplate, inheritedMetadata, serviceAccount, parameters, storage } = cluster.spec;
  // The same for another attempt at the same moment, which so finds this one's copy.
  const suffix = `-recover-${digest([cluster.uid, cluster.status.dataID, repository.name, time]).slice(0, 6)}`;
  // Some may choose the operator that it gets.
  const labels = Object.entries(metadata.labels ?? {}).filter(([name]) => !TRACKING_LABEL.test(name));
  // pg_partman's worker would drop old partitions.
  const settings = Object.entries(parameters).filter(([name]) => !/^pg_partman_bgw\./i.test(name));
  return {
    apiVersion: API_VERSION,
    kind: POSTGRES.kind,
    metadata: {
      name: `${cluster.name.slice(0, MAX_CLUSTER_NAME - suffix.length)}${suffix}`,
      namespace: cluster.namespace,
      labels: Object.fromEntries(labels),
    },
    spec: {
      version,
      image: imageOf(cluster),
      instances: 1,
      storage: { size: sizeFor(cluster, liveBytes), className: storage.className },
      resources,
      podTemplate,
      inheritedMetadata,
      serviceAccount,
      parameters: { ...Object.fromEntries(settings), ...INERT },
      hba: ['host all all all reject'],
      source: { restore: { repository: anchored(repository, cluster), target: { time } } },
      deletionPolicy: { volumes: 'Delete' },
    },
  };
}
