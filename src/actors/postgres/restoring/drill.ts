import type { VersionedImage } from '../../../api/postgres/major-version.ts';
import type { RestoreSpec } from '../../../api/postgres/restore-spec.ts';
import type { TaskAddress } from '../../../observe/postgres/task.ts';
import type { Command } from '../../common/actor.ts';
import type { Actor } from '../actor.ts';
import { runTask } from '../backups/run-task.ts';
import { awaitMount } from './await-mount.ts';
import { requestFor } from './origin.ts';

export type Drill = Command<
  'Drill',
  TaskAddress & { restore: RestoreSpec; query?: string; database?: string; otherVersion?: VersionedImage }
>;

export const Drill: Actor<Drill> = {
  type: 'Drill',
  run: (command, tools) => {
    const { restore, query, database, otherVersion } = command;
    const request = async (): Promise<object> => ({
      ...(await requestFor({ restore }, tools, otherVersion)),
      kind: 'drill',
      query,
      database,
    });
    return runTask(command, tools, request, { holdUp: () => awaitMount(command.instance, { restore }, tools) });
  },
};
