import { locationOf } from '../../../api/common/repository.ts';
import type { TaskAddress } from '../../../observe/postgres/task.ts';
import type { Command } from '../../common/actor.ts';
import type { Actor } from '../actor.ts';
import { runTask } from './run-task.ts';

export type DeleteBackups = Command<'DeleteBackups', TaskAddress>;

export const DeleteBackups: Actor<DeleteBackups> = {
  type: 'DeleteBackups',
  run: (command, tools) => {
    const { cluster } = tools.observation;
    const locations = cluster.spec.backup.repositories.map((repository) => locationOf(repository, cluster));
    return runTask(command, tools, () => ({ kind: 'purge', locations }));
  },
};
