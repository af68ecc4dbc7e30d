import { z } from 'zod';
import type { Reference } from '../../api/common/objects.ts';
import { type Command, done } from '../common/actor.ts';
import { failOperation } from '../common/write-run.ts';
import { updateStatus } from '../common/write-status.ts';
import type { RedisActor } from './actor.ts';

const answer = z.object({ isDone: z.boolean(), message: z.string() });

export type CutOver = Command<'CutOver', { master: string; operation: Reference }>;

/** The master takes writes only once status says that following has ended, so no crash can have it follow again. */
export const CutOver: RedisActor<CutOver> = {
  type: 'CutOver',
  run: async ({ master, operation }, tools) => {
    const { isDone, message } = answer.parse(JSON.parse(await tools.run(master, ['howdah-cutover'])));
    if (!isDone) return failOperation(operation, message, tools);
    await updateStatus({ source: { phase: 'Ended', operation: operation.uid, message } }, tools);
    return done;
  },
};
