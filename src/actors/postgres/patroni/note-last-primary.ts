import { names } from '../../../api/postgres/names.ts';
import { literal, runSQL } from '../../../postgres/sql.ts';
import type { Command } from '../../common/actor.ts';
import type { Actor } from '../actor.ts';
import { SetGate } from './set-gate.ts';

export type NoteLastPrimary = Command<'NoteLastPrimary', { primary: string }>;

/** Once the replicas have stopped, strict replication lets any subscriber or standby cluster confirm a commit. */
export const NoteLastPrimary: Actor<NoteLastPrimary> = {
  type: 'NoteLastPrimary',
  run: async ({ primary }, tools) => {
    const members = tools.observation.instances.map(({ name }) => literal(names.pod(name))).join(', ');
    const onlyMembersStream = `SELECT NOT EXISTS (SELECT FROM pg_replication_slots WHERE slot_type = 'logical')
      AND NOT EXISTS (SELECT FROM pg_stat_replication WHERE application_name NOT IN (${members}))`;
    const replicated = (await runSQL(tools.run, primary, onlyMembersStream)).trim() === 't';
    return SetGate.run({ type: 'SetGate', subject: 'gate', gate: { first: primary, replicated } }, tools);
  },
};
