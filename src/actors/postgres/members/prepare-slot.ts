import { literal, runSQL } from '../../../postgres/sql.ts';
import { type Command, done, retry } from '../../common/actor.ts';
import type { Actor } from '../actor.ts';

/** A standby's slot begins at the next such record. An idle primary would write none. */
const LOG_SNAPSHOTS = 'SELECT pg_log_standby_snapshot(), pg_sleep(0.5) FROM generate_series(1, 2)';

export type PrepareSlot = Command<
  'PrepareSlot',
  { slot: { name: string; database: string; plugin: string }; primary: string; standbys: string[] }
>;

/** Makes a logical slot on the standbys, before the primary has it. */
export const PrepareSlot: Actor<PrepareSlot> = {
  type: 'PrepareSlot',
  run: async ({ slot: { name, database, plugin }, primary, standbys }, { run }) => {
    const slot = `FROM pg_replication_slots WHERE slot_name = ${literal(name)}`;
    // One that was made now would begin after the primary's, and miss what lies between. Patroni copies that one.
    if ((await runSQL(run, primary, `SELECT count(*) ${slot}`)).trim() !== '0') return done;
    const make = `SELECT FROM pg_create_logical_replication_slot(${literal(name)}, ${literal(plugin)})
        WHERE NOT EXISTS (SELECT ${slot}) \\g /dev/null
      SELECT confirmed_flush_lsn IS NOT NULL ${slot}`;
    let areAnswered = false;
    const making = Promise.allSettled(standbys.map((standby) => runSQL(run, standby, make, database))).finally(
      () => (areAnswered = true),
    );
    // oxlint-disable-next-line no-unmodified-loop-condition -- the standbys' answers end it
    while (!areAnswered) await runSQL(run, primary, LOG_SNAPSHOTS);
    const answers = await making;
    const failure = answers.find((each) => each.status === 'rejected');
    if (failure && !/statement timeout/.test(String(failure.reason))) throw failure.reason;
    return answers.every((each) => each.status === 'fulfilled' && each.value.trim() === 't')
      ? done
      : retry('a transaction that was open on the primary has yet to end');
  },
};
