import type { KubeEvent } from '../../../api/common/events.ts';
import { askPatroni } from '../../../postgres/patroni.ts';
import { checkReplication, type ReplicationCheck } from '../../../postgres/replication-check.ts';
import { type Command, done, retry } from '../../common/actor.ts';
import type { Actor } from '../actor.ts';

export type RestartPostgres = Command<
  'RestartPostgres',
  { instance: string; check: ReplicationCheck; event: KubeEvent }
>;

/** Restarts the primary where it is, keeping its lock. Patroni declines if no restart is pending any more. */
export const RestartPostgres: Actor<RestartPostgres> = {
  type: 'RestartPostgres',
  run: async ({ instance, check, event }, { observation, kube, run }) => {
    const refusal = await checkReplication(run, check);
    if (refusal) return retry(refusal);
    // Told first, since the restart itself moves the chart on, and aborts this actor.
    await kube.postEvent(observation.resource, event).catch(() => undefined);
    const { ok, text } = await askPatroni(run, instance, 'restart', { restart_pending: true });
    return ok ? done : retry(text, 2000);
  },
};
