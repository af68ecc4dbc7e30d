import type { Actor } from './actor.ts';
import { requestFor } from './origin.ts';
import { runTask } from './run-task.ts';

export const drill: Actor<'Drill'> = (command, tools) => {
  const { restore, query, database } = command;
  return runTask(command, tools, async () => ({
    ...(await requestFor({ restore }, tools)),
    kind: 'drill',
    query,
    database,
  }));
};
