import { askPatroni } from '../../../postgres/patroni.ts';
import { disprove } from '../../../postgres/replication-check.ts';
import { type Actor, done, retry } from '../../common/actor.ts';

/** Restarts the primary where it is, keeping its lock. Patroni declines if no restart is pending any more. */
export const restartPostgres: Actor<'RestartPostgres'> = async (
  { instance, proof, notice },
  { observation, kube, run },
) => {
  const objection = await disprove(run, proof);
  if (objection) return retry(objection);
  // Told first, since the restart itself moves the chart on, and aborts this actor.
  await kube.postEvent(observation.resource, notice).catch(() => undefined);
  const { ok, text } = await askPatroni(run, instance, 'restart', { restart_pending: true });
  return ok ? done : retry(text, 2000);
};
