import { SECOND } from '../../../lib/time.ts';
import { askPatroni } from '../../../postgres/patroni.ts';
import { type Command, retry } from '../../common/actor.ts';
import type { Actor } from '../actor.ts';

export type ReloadSettings = Command<'ReloadSettings', { instance: string }>;

/** Patroni only notes the request, and acts on it in its next loop. */
export const ReloadSettings: Actor<ReloadSettings> = {
  type: 'ReloadSettings',
  run: async ({ instance }, { run }) => {
    const { text } = await askPatroni(run, instance, 'reload', {});
    return retry(`Patroni says: ${text}`, 10 * SECOND);
  },
};
