import { locationOf } from '../../../api/common/repository.ts';
import type { Actor } from '../../common/actor.ts';
import { runTask } from './run-task.ts';

export const deleteBackups: Actor<'DeleteBackups'> = (command, tools) => {
  const { cluster } = tools.observation;
  const locations = cluster.spec.backup.repositories.map((repository) => locationOf(repository, cluster));
  return runTask(command, tools, () => ({ kind: 'purge', locations }));
};
