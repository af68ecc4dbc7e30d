import type { Actor } from '../../common/actor.ts';
import { runTask } from '../backups/run-task.ts';
import { requestFor } from './origin.ts';

export const drill: Actor<'Drill'> = (command, tools) => {
  const { restore, query, database } = command;
  return runTask(command, tools, async () => ({
    ...(await requestFor({ restore }, tools)),
    kind: 'drill',
    query,
    database,
  }));
};
