import { unheldPoolersIn } from '../../../postgres/server-log.ts';
import { type Command, done } from '../../common/actor.ts';
import type { Actor } from '../actor.ts';

const LOG_LINES = 500;

export type ReportUnheldPoolers = Command<'ReportUnheldPoolers', { former: string }>;

/** The primary asks the poolers to pause at the last moment, and only its log tells how that went. */
export const ReportUnheldPoolers: Actor<ReportUnheldPoolers> = {
  type: 'ReportUnheldPoolers',
  run: async ({ former, poll }, { observation, kube, runtime, signal }) => {
    // Its pod may have gone with its node.
    const unheld = unheldPoolersIn(await runtime.log(former, LOG_LINES, signal).catch(() => ''));
    const message = `Clients may have got errors in the switchover from ${former}: ${unheld.join('; ')}`;
    const event = { type: 'Warning', reason: 'PoolersNotPaused', message, occasion: poll?.version } as const;
    if (unheld.length > 0) await kube.postEvent(observation.resource, event).catch(() => undefined);
    return done;
  },
};
