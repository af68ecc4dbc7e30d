import { names } from '../../../api/postgres/names.ts';
import { askPatroni } from '../../../postgres/patroni.ts';
import { checkReplication, type ReplicationCheck } from '../../../postgres/replication-check.ts';
import { IS_LOST } from '../../../postgres/slots.ts';
import { runSQL } from '../../../postgres/sql.ts';
import { type Command, done, retry } from '../../common/actor.ts';
import type { Actor, Tools } from '../actor.ts';

/** A new primary without the slot would make it afresh, and its consumer would miss changes. */
async function missingSlot({ run }: Tools, to: string, from: string, slots: string[]): Promise<string | undefined> {
  if (slots.length === 0) return undefined;
  const usable = async (instance: string): Promise<string[]> =>
    (await runSQL(run, instance, `SELECT slot_name FROM pg_replication_slots WHERE NOT ${IS_LOST}`)).split('\n');
  const [here, there] = await Promise.all([usable(from), usable(to)]);
  const missing = slots.find((slot) => here.includes(slot) && !there.includes(slot));
  return missing && `${to} has no copy of the slot ${missing} yet`;
}

export type Switchover = Command<'Switchover', { to: string; check: ReplicationCheck; slots: string[] }>;

/** The request names the old primary, so Patroni refuses a repeat of one that has worked. */
export const Switchover: Actor<Switchover> = {
  type: 'Switchover',
  run: async ({ to, check, slots }, tools) => {
    const from = check.primary;
    const refusal = (await checkReplication(tools.run, check)) ?? (await missingSlot(tools, to, from, slots));
    if (refusal) return retry(refusal);
    const { ok, text } = await askPatroni(tools.run, from, 'switchover', {
      leader: names.pod(from),
      candidate: names.pod(to),
    });
    return ok ? done : retry(`Patroni says: ${text}`, 2000);
  },
};
