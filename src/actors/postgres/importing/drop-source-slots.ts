import { importPrefix } from '../../../api/postgres/import-status.ts';
import { isFirstImage } from '../../../postgres/first-image.ts';
import type { Command } from '../../common/actor.ts';
import type { Actor } from '../actor.ts';
import { askImage } from './ask-image.ts';

export type DropSourceSlots = Command<'DropSourceSlots', { instance: string; othersOnly?: boolean }>;

/** Stops the import, and removes what it has made on the source. This cluster stays as it is, open or closed. */
export const DropSourceSlots: Actor<DropSourceSlots> = {
  type: 'DropSourceSlots',
  run: async ({ instance, othersOnly }, tools) => {
    const { cluster } = tools.observation;
    const [secret, prefix] = [cluster.status.import?.connectionSecret, importPrefix(cluster)];
    const { problem } = (await isFirstImage(tools.run, instance))
      ? { problem: undefined }
      : await askImage(tools, instance, 'drop', secret, { prefix, othersOnly, systemID: cluster.status.systemID });
    return { result: 'done', task: { phase: problem ? 'failed' : 'succeeded', message: problem?.message ?? '' } };
  },
};
