import { paths } from '../../../api/postgres/names.ts';
import { SECOND } from '../../../lib/time.ts';
import { type Command, done } from '../../common/actor.ts';
import type { Actor } from '../actor.ts';

const PATIENCE_MS = 5 * SECOND;

export type FinishArchiving = Command<'FinishArchiving', { instance: string }>;

/** Has the primary's next shutdown wait for its backlog. A primary that cannot be told is stopped all the same. */
export const FinishArchiving: Actor<FinishArchiving> = {
  type: 'FinishArchiving',
  run: async ({ instance }, { run }) => {
    const told = run(instance, ['touch', `${paths.run}/last-stop`]).catch(() => undefined);
    await Promise.race([told, new Promise((resolve) => setTimeout(resolve, PATIENCE_MS))]);
    return done;
  },
};
