import { IS_LOST } from '../../../postgres/slots.ts';
import { literal, runSQL } from '../../../postgres/sql.ts';
import { type Command, done } from '../../common/actor.ts';
import type { Actor } from '../actor.ts';

export type DropLostSlot = Command<'DropLostSlot', { primary: string; slot: string }>;

/** A slot that outgrew its limit never holds WAL again. Patroni makes a new one, and its replica reconnects. */
export const DropLostSlot: Actor<DropLostSlot> = {
  type: 'DropLostSlot',
  run: async ({ primary, slot }, { run }) => {
    const lost = `FROM pg_replication_slots WHERE slot_name = ${literal(slot)} AND ${IS_LOST}`;
    // The replica is back within milliseconds, sooner than pg_terminate_backend would tell that it had gone.
    const attempts = `
    BEGIN
      FOR attempt IN 1..2000 LOOP
        BEGIN
          PERFORM pg_drop_replication_slot(slot_name) ${lost};
          RETURN;
        EXCEPTION WHEN object_in_use THEN
          IF attempt = 2000 THEN RAISE; END IF;
          PERFORM pg_terminate_backend(active_pid) ${lost};
          PERFORM pg_sleep(0.001);
        END;
      END LOOP;
    END`;
    await runSQL(run, primary, `DO ${literal(attempts)}`);
    return done;
  },
};
