import { locationOf, storeOf } from '../../api/common/repository.ts';
import { type Cluster, isStandby } from '../../api/postgres/cluster.ts';
import type { RestoreSpec } from '../../api/postgres/restore-spec.ts';
import { statusOfRepository } from '../../machines/postgres/backups/archiving.ts';
import { schedulesOf } from '../../machines/postgres/backups/schedules.ts';
import type { Observation } from '../../observe/postgres/observation.ts';
import type { Plan, PlanStep } from '../common/plan.ts';
import { planSchedules } from '../common/schedules.ts';

export function describeRestore(
  { backup = 'latest', backupRef, repository, target = {} }: Partial<RestoreSpec> = {},
  otherwise = '',
): string {
  const { s3, azure, gcs, volume, name = otherwise } = repository ?? {};
  const root = (s3 ?? gcs)?.bucket ?? azure?.container ?? volume?.claimName;
  const which = /^\d/.test(backup) ? `the backup ${backup}` : `the ${backup} backup`;
  const from = backupRef
    ? `the backup ${backupRef}`
    : `${which} of ${root ? [root, storeOf(repository)?.path].filter(Boolean).join('/') : name}`;
  const [point] = (['time', 'lsn', 'xid', 'name'] as const).flatMap((kind) =>
    target[kind] ? `the ${kind} ${target[kind]}` : [],
  );
  if (target.endOfBackup) return `${from}, and no more,`;
  return `${from}, ${point ? `${target.exclusive ? 'to just before' : 'up to'} ${point}` : 'with all the WAL after it'},`;
}

/** How a cluster with no kept volumes gets its data. */
export function describeSource(cluster: Cluster): string {
  const { source: { restore, ssh, import: dump } = {}, standby } = cluster.spec;
  if (standby?.enabled)
    return `as a standby of ${standby.primary?.host ?? (standby.repository && locationOf(standby.repository, cluster))}`;
  if (restore)
    return `from ${describeRestore(restore)}${restore.ifEmpty === 'initialize' ? ' or empty if there is none' : ''}`.replace(
      /,$/,
      '',
    );
  if (ssh) return `from a copy of ${ssh.host}:${ssh.path}`;
  if (!dump) return 'with a new, empty database';
  if (dump.follow)
    return `from the server in the Secret ${dump.connectionSecret}, and follow that, closed to applications, until a Cutover`;
  return `from a dump of ${dump.repository ? locationOf(dump.repository, cluster) : `the server in the Secret ${dump.connectionSecret}`}`;
}

function archivingSteps(observation: Observation): PlanStep[] {
  const { cluster } = observation;
  const { repositories } = cluster.spec.backup;
  const added = isStandby(cluster) ? [] : repositories.filter((each) => !statusOfRepository(observation, each));
  const removed = (cluster.status.repositories ?? []).filter(
    ({ name }) => !repositories.some((each) => each.name === name),
  );
  return [
    ...added.map(
      (each): PlanStep => ({
        action: 'backup',
        description: `Archive WAL to ${locationOf(each, cluster)}, and take a full backup unless one there leads to this data`,
      }),
    ),
    ...removed.map(
      ({ name }): PlanStep => ({ action: 'apply', description: `Stop archiving to ${name}. What is there stays` }),
    ),
  ];
}

export function planBackups(plan: Plan, observation: Observation): void {
  const { cluster, store } = observation;
  if (store.config?.standby_cluster && !isStandby(cluster))
    plan.steps.push({
      action: 'promote',
      description: 'Stop following, for good, and take writes',
      clients: 'the database takes writes',
    });
  plan.steps.push(...archivingSteps(observation));
  planSchedules(plan, observation, schedulesOf(cluster));
}
