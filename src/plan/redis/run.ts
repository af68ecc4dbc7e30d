import { kindOfRun, type Run } from '../../api/common/run.ts';
import { describeBackup } from '../../api/redis/backup-spec.ts';
import type { RedisBackup } from '../../api/redis/backup.ts';
import type { RedisOperation } from '../../api/redis/operation.ts';
import type { PlanStep } from '../common/plan.ts';

export const SWITCHOVER_SEEN = 'connections to the master close, and writes stop for a second or two';

const EFFECTS: Record<RedisOperation['spec']['type'], Pick<PlanStep, 'action' | 'clients'>> = {
  Switchover: { action: 'switchover', clients: SWITCHOVER_SEEN },
  Restart: { action: 'restart', clients: 'connections to each server that restarts drop' },
  Rebuild: { action: 'rebuild', clients: 'connections to that server drop' },
  Restore: { action: 'restore', clients: "writes are refused for a while, and the backup's keys replace all others" },
  Drill: { action: 'drill' },
  Cutover: { action: 'promote', clients: 'the server that was followed refuses writes, and the group takes them' },
};

export function stepsOfGroupRun(run: Run): PlanStep[] {
  const { name } = run.metadata;
  if (kindOfRun(run) === 'Backup') {
    const { repository = 'the first repository' } = (run as RedisBackup).spec;
    return [{ action: 'backup', description: `Take the backup ${name}, from a replica, into ${repository}` }];
  }
  const { type, instance, restore } = (run as RedisOperation).spec;
  const subject = type === 'Restore' || type === 'Drill' ? describeBackup(restore) : instance;
  return [
    { ...EFFECTS[type], instance, description: `Run the operation ${name}: ${type}${subject ? ` of ${subject}` : ''}` },
  ];
}
