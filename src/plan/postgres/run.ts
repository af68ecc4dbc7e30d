import type { PostgresBackup } from '../../api/postgres/backup.ts';
import type { Operation } from '../../api/postgres/operation.ts';
import type { PlanStep } from '../common/plan.ts';
import { describeRestore } from './backups.ts';

type Effect = Pick<PlanStep, 'action' | 'clients'>;

const EFFECTS: Record<Operation['spec']['type'], Effect> = {
  Switchover: { action: 'switchover', clients: 'connections to the primary close, and writes fail for a few seconds' },
  Restart: { action: 'restart', clients: 'connections to each instance that restarts drop' },
  Rebuild: { action: 'rebuild', clients: 'connections to that instance drop' },
  Failover: { action: 'failover', clients: 'commits that the instance never received are lost' },
  Restore: { action: 'restore' },
  Drill: { action: 'drill' },
  Verify: { action: 'drill' },
  Cutover: {
    action: 'switchover',
    clients: 'connections to the source close for good, and this cluster takes the writes',
  },
  RestartImport: { action: 'restore' },
  RevertUpgrade: {
    action: 'restore',
    clients: 'the database is down for a while, and every commit since the upgrade is lost',
  },
};

export function stepsOf(run: Operation | PostgresBackup): PlanStep[] {
  const { name } = run.metadata;
  if (run.kind === 'PostgresBackup') {
    const { type = 'full', repository = 'the first repository' } = run.spec as Partial<PostgresBackup['spec']>;
    return [{ action: 'backup', description: `Take the ${type} backup ${name}, on the primary, into ${repository}` }];
  }
  const { type, instance, restore, version } = (run as Operation).spec;
  const what = describeRestore(restore, "the cluster's first repository");
  if (version)
    return [{ ...EFFECTS[type], description: `Upgrade a scratch copy to PostgreSQL ${version}, and remove it` }];
  if (type === 'Drill')
    return [{ ...EFFECTS[type], description: `Restore ${what} in a scratch pod, check it, and remove it` }];
  if (type !== 'Restore')
    return [
      {
        ...EFFECTS[type],
        instance,
        description: `Run the operation ${name}: ${type}${instance ? ` of ${instance}` : ''}`,
      },
    ];
  return [
    { ...EFFECTS[type], description: `Restore ${what} onto a new volume, while the cluster serves` },
    {
      action: 'stop',
      description: 'Stop every instance, the primary last',
      clients: 'the database is down for a while',
    },
    {
      action: 'start',
      description: 'Start on the restored data, clone the replicas again, and remove the old volumes',
      clients: 'whatever was committed after the target is gone',
    },
  ];
}
