import { type Command, done } from '../../common/actor.ts';
import type { Actor } from '../actor.ts';

/** Each connection wakes the postmaster. One that is only slow runs, or waits for a CPU. */
const SCRIPT = `
pid=$(head -n 1 "$PGDATA/postmaster.pid")
sample() { grep -E '^State|ctxt_switches' /proc/$pid/status; }
before=$(sample)
pg_isready --timeout=12 >/dev/null && exit
case $before in *running*) exit ;; esac
[ "$(sample)" != "$before" ] || { kill -KILL $(cat /proc/$pid/task/*/children) $pid; echo killed; }`;

export type KillHungPostmaster = Command<'KillHungPostmaster', { instance: string }>;

/** Later images do this themselves. Patroni treats it as a crash, which loses no commit. */
export const KillHungPostmaster: Actor<KillHungPostmaster> = {
  type: 'KillHungPostmaster',
  run: async ({ instance }, { observation, kube, run }) => {
    if (await run(instance, ['bash', '-c', SCRIPT])) {
      const message = `Killed PostgreSQL on ${instance}, since its postmaster hung`;
      await kube.postEvent(observation.resource, { type: 'Warning', reason: 'Repair', message });
    }
    return done;
  },
};
