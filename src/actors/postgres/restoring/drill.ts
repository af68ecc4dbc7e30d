import type { RestoreSpec } from '../../../api/postgres/restore-spec.ts';
import type { TaskAddress } from '../../../observe/postgres/task.ts';
import type { Command } from '../../common/actor.ts';
import type { Actor } from '../actor.ts';
import { runTask } from '../backups/run-task.ts';
import { requestFor } from './origin.ts';

export type Drill = Command<'Drill', TaskAddress & { restore: RestoreSpec; query?: string; database?: string }>;

export const Drill: Actor<Drill> = {
  type: 'Drill',
  run: (command, tools) => {
    const { restore, query, database } = command;
    return runTask(command, tools, async () => ({
      ...(await requestFor({ restore }, tools)),
      kind: 'drill',
      query,
      database,
    }));
  },
};
