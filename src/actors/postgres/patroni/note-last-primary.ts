import { names } from '../../../api/postgres/names.ts';
import { literal, runSQL } from '../../../postgres/sql.ts';
import type { Command } from '../../common/actor.ts';
import type { Actor } from '../actor.ts';
import { SetGate } from './set-gate.ts';

export type NoteLastPrimary = Command<'NoteLastPrimary', { primary: string }>;

const WITHOUT_WAIT = literal('^synchronous_commit=(off|local|false|no|0)$');

/**
 * Once the replicas have stopped, strict replication lets any subscriber or standby cluster confirm a commit. Nor does
 * it hold back a commit that does not wait for a standby.
 */
export const NoteLastPrimary: Actor<NoteLastPrimary> = {
  type: 'NoteLastPrimary',
  run: async ({ primary }, tools) => {
    const members = tools.observation.instances.map(({ name }) => literal(names.pod(name))).join(', ');
    const onlyMembersStream = `SELECT NOT EXISTS (SELECT FROM pg_replication_slots WHERE slot_type = 'logical')
      AND NOT EXISTS (SELECT FROM pg_stat_replication WHERE application_name NOT IN (${members}))
      AND NOT EXISTS (SELECT FROM pg_file_settings WHERE applied AND name || '=' || setting ~* ${WITHOUT_WAIT})
      AND NOT EXISTS (SELECT FROM pg_db_role_setting, unnest(setconfig) AS setting WHERE setting ~* ${WITHOUT_WAIT})`;
    const replicated = (await runSQL(tools.run, primary, onlyMembersStream)).trim() === 't';
    return SetGate.run({ type: 'SetGate', subject: 'gate', gate: { first: primary, replicated } }, tools);
  },
};
