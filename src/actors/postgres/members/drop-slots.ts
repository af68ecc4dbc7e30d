import { instanceSlotPattern } from '../../../api/postgres/cluster.ts';
import { names } from '../../../api/postgres/names.ts';
import { literal, runSQL } from '../../../postgres/sql.ts';
import { type Command, done } from '../../common/actor.ts';
import type { Actor } from '../actor.ts';

export type DropSlots = Command<'DropSlots', { instance: string; retired: string[]; instances: string[] }>;

/** Drops the slots that were Howdah's: those taken out of the spec, and those of instances that are gone. */
export const DropSlots: Actor<DropSlots> = {
  type: 'DropSlots',
  run: async ({ instance, retired, instances }, { observation, run }) => {
    const list = (slots: string[]): string => `ARRAY[${slots.map(literal).join(', ')}]::name[]`;
    const ours = literal(instanceSlotPattern(observation.cluster));
    const surplus = `FROM pg_replication_slots WHERE slot_name = ANY (${list(retired)})
      OR (slot_type = 'physical' AND slot_name ~ ${ours} AND slot_name <> ALL (${list(instances.map(names.slot))}))`;
    const script = `SELECT pg_terminate_backend(active_pid, 2000) FROM (SELECT active_pid ${surplus}) slots WHERE active_pid IS NOT NULL;
      SELECT pg_drop_replication_slot(slot_name) ${surplus};`;
    await runSQL(run, instance, script);
    return done;
  },
};
