import type { TaskAddress } from '../../../observe/postgres/task.ts';
import type { Command } from '../../common/actor.ts';
import type { Actor } from '../actor.ts';
import { awaitCredentials } from './await-credentials.ts';
import { runTask } from './run-task.ts';

export type Backup = Command<
  'Backup',
  TaskAddress & {
    repository: string;
    backupType: string;
    /** Stored with it. */
    record: Record<string, unknown>;
    expire: boolean;
    once?: boolean;
    fromStandby?: boolean;
  }
>;

export const Backup: Actor<Backup> = {
  type: 'Backup',
  run: (command, tools) => {
    const { repository, backupType, record, expire, once, fromStandby } = command;
    const request = { kind: 'backup', repository, type: backupType, record, expire, once, fromStandby };
    // By an older copy of the settings, it could expire backups that the spec now keeps.
    return runTask(command, tools, () => request, { holdUp: () => awaitCredentials(command.instance, tools) });
  },
};
