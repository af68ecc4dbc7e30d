import { locationOf } from '../../../api/common/repository.ts';
import type { VersionedImage } from '../../../api/postgres/major-version.ts';
import type { Origin, TaskAddress } from '../../../observe/postgres/task.ts';
import { isFirstImage } from '../../../postgres/first-image.ts';
import { switchWAL } from '../../../postgres/wal.ts';
import { type Command, Refusal } from '../../common/actor.ts';
import type { Actor, Tools } from '../actor.ts';
import { runTask } from '../backups/run-task.ts';
import { awaitMount } from './await-mount.ts';
import { requestFor } from './origin.ts';

/** The target may lie in WAL that is not archived yet, and a time is only reached by a later commit. */
async function closeSegment(
  { observation: { cluster }, run }: Tools,
  primary?: string,
  location?: string,
): Promise<string | undefined> {
  if (!primary || !cluster.spec.backup.repositories.some((own) => locationOf(own, cluster) === location))
    return undefined;
  // A primary that is too ill for this is one more reason to restore.
  return switchWAL(run, primary).catch(() => undefined);
}

export type Restore = Command<
  'Restore',
  TaskAddress & {
    origin: Origin;
    otherVersion?: VersionedImage;
    /** For a restore in place, which holds until the members have stopped. */
    inPlace?: { primary?: string; stopped?: { timeline?: number; lsn?: number; wasServing?: boolean } };
  }
>;

/** Fills an empty volume. */
export const Restore: Actor<Restore> = {
  type: 'Restore',
  run: (command, tools) => {
    const { origin, inPlace, otherVersion } = command;
    const request = async (): Promise<object> => {
      const base = await requestFor(origin, tools, otherVersion);
      if (base.follow && (await isFirstImage(tools.run, command.instance)))
        throw new Refusal('OldImage', "The cluster's image cannot follow a source: give it a newer one");
      const awaitSegment = await closeSegment(tools, inPlace?.primary, base.repository?.location);
      return { ...base, kind: 'fill', hold: !!inPlace, awaitSegment };
    };
    return runTask(command, tools, request, {
      proceedWith: inPlace?.stopped,
      holdUp: () => awaitMount(command.instance, origin, tools),
    });
  },
};
