import type { Actor } from './actor.ts';
import { runTask } from './run-task.ts';

export const backup: Actor<'Backup'> = (command, tools) => {
  const { repository, backupType, record, expire, retention } = command;
  return runTask(command, tools, () => ({ kind: 'backup', repository, type: backupType, record, expire, retention }));
};
