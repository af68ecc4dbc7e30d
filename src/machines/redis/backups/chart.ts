import { EnsureResource } from '../../../actors/common/ensure-resource.ts';
import { RemoveResource } from '../../../actors/common/remove-resource.ts';
import { RequestRun } from '../../../actors/common/request-run.ts';
import { WriteBackup, WriteOperation } from '../../../actors/common/write-run.ts';
import { WriteStatus } from '../../../actors/common/write-status.ts';
import { LoadBackup } from '../../../actors/redis/load-backup.ts';
import { StartBackup } from '../../../actors/redis/start-backup.ts';
import { allow, defineStep } from '../../cluster/define-step.ts';
import type { RegionParts } from '../../cluster/region.ts';
import { stepState } from '../../cluster/step-state.ts';
import { groupIsAdmitted } from '../admission.ts';
import { groupSchedules, pruneGroupRuns, taskQueue, tasksHeld } from './backups.ts';
import { removeIdleTasks } from './tasks.ts';

const queueingTasks = defineStep({
  name: 'queueingBackups',
  region: 'backups',
  description: 'Runs the schedules, and one backup or drill at a time, each in a pod of its own.',
  requires: groupIsAdmitted,
  rules: [
    allow({ groupSchedules }, RequestRun, WriteStatus),
    allow({ removeIdleTasks, pruneGroupRuns }, RemoveResource),
    allow({ taskQueue }, WriteBackup, WriteOperation, EnsureResource, LoadBackup, StartBackup),
  ],
});

const holdingTasks = defineStep({
  name: 'holdingBackups',
  region: 'backups',
  description: 'Starts no backup or drill, and tells those that wait why.',
  rules: [allow({ tasksHeld }, WriteBackup, WriteOperation)],
});

export const groupBackups: RegionParts = { working: stepState(queueingTasks), whilePaused: holdingTasks };
