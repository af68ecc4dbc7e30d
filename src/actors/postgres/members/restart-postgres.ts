import type { Notice } from '../../../api/common/events.ts';
import { askPatroni } from '../../../postgres/patroni.ts';
import { disprove, type Proof } from '../../../postgres/replication-check.ts';
import { type Command, done, retry } from '../../common/actor.ts';
import type { Actor } from '../actor.ts';

export type RestartPostgres = Command<'RestartPostgres', { instance: string; proof: Proof; notice: Notice }>;

/** Restarts the primary where it is, keeping its lock. Patroni declines if no restart is pending any more. */
export const RestartPostgres: Actor<RestartPostgres> = {
  type: 'RestartPostgres',
  run: async ({ instance, proof, notice }, { observation, kube, run }) => {
    const objection = await disprove(run, proof);
    if (objection) return retry(objection);
    // Told first, since the restart itself moves the chart on, and aborts this actor.
    await kube.postEvent(observation.resource, notice).catch(() => undefined);
    const { ok, text } = await askPatroni(run, instance, 'restart', { restart_pending: true });
    return ok ? done : retry(text, 2000);
  },
};
