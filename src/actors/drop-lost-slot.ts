import { IS_LOST } from '../postgres/slots.ts';
import { literal, runSQL } from '../postgres/sql.ts';
import { type Actor, done } from './actor.ts';

/** A slot that outgrew its limit never holds WAL again. Patroni makes a new one, and its replica reconnects. */
export const dropLostSlot: Actor<'DropLostSlot'> = async ({ primary, slot }, { run }) => {
  const lost = `FROM pg_replication_slots WHERE slot_name = ${literal(slot)} AND ${IS_LOST}`;
  await runSQL(
    run,
    primary,
    `SELECT pg_terminate_backend(active_pid, 5000) ${lost};
     SELECT pg_drop_replication_slot(slot_name) ${lost}`,
  );
  return done;
};
