import type { Run } from '../../../api/common/run.ts';
import type { Failover, FailoverStatus } from '../../../api/redis/failover.ts';
import type { RedisObservation } from '../../../observe/redis/observation.ts';

function lastEnded<R extends Run>({ uid }: Failover, runs: R[]): R['status'] {
  const own = runs.flatMap(({ status }) => (status?.finishedAt && status.clusterUID === uid ? status : []));
  return own.toSorted((a, b) => Date.parse(a.finishedAt ?? '') - Date.parse(b.finishedAt ?? '')).at(-1);
}

const lastBackupAt = ({ cluster, backups }: RedisObservation): string | undefined =>
  lastEnded(
    cluster,
    backups.filter(({ status }) => status?.phase === 'Succeeded'),
  )?.finishedAt;

/** It outlasts the runs that it was read from. */
export function protectionStatus(observation: RedisObservation): FailoverStatus {
  const { cluster, drills } = observation;
  const { phase, finishedAt = '', message = '' } = lastEnded(cluster, drills) ?? {};
  const isLater = phase && finishedAt >= (cluster.status.lastDrill?.finishedAt ?? '');
  return {
    lastBackupAt: [lastBackupAt(observation) ?? [], cluster.status.lastBackupAt ?? []].flat().sort().at(-1),
    lastDrill: isLater ? { phase, finishedAt, message } : cluster.status.lastDrill,
  };
}
