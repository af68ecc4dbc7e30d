import { importReport } from '../../../api/postgres/contract/import.ts';
import { isFirstImage } from '../../../postgres/first-image.ts';
import { type Command, done } from '../../common/actor.ts';
import { updateStatus } from '../../common/write-status.ts';
import type { Actor } from '../actor.ts';

export type WatchCopy = Command<'WatchCopy', { instance: string }>;

/** Records how far the first copy has come, and how much WAL the source keeps for it. */
export const WatchCopy: Actor<WatchCopy> = {
  type: 'WatchCopy',
  run: async ({ instance }, tools) => {
    const known = tools.observation.cluster.status.import;
    if (!known || (await isFirstImage(tools.run, instance))) return done;
    const { databases } = importReport.parse(JSON.parse(await tools.run(instance, ['howdah-import', 'show'])));
    if (databases) await updateStatus({ import: { ...known, databases } }, tools);
    return done;
  },
};
