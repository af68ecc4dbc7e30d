import type { Actor } from '../../common/actor.ts';
import { awaitRemotes } from './await-credentials.ts';
import { runTask } from './run-task.ts';

export const backup: Actor<'Backup'> = (command, tools) => {
  const { repository, backupType, record, expire } = command;
  const request = { kind: 'backup', repository, type: backupType, record, expire };
  // By an older copy of the settings, it could expire backups that the spec now keeps.
  return runTask(command, tools, () => request, { holdUp: () => awaitRemotes(command.instance, tools) });
};
