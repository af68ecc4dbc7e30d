import { runSQL } from '../../../postgres/sql.ts';
import { type Command, done } from '../../common/actor.ts';
import { updateStatus } from '../../common/write-status.ts';
import type { Actor } from '../actor.ts';

const TABLE = 'howdah.log';

// The columns are those that howdah-log prints. pg_monitor already sees what every session runs.
const CREATE = `
  SELECT NOT coalesce(has_table_privilege('pg_monitor', to_regclass('${TABLE}'), 'SELECT'), false) AS is_due \\gset
  \\if :is_due
    BEGIN;
    CREATE SCHEMA IF NOT EXISTS howdah;
    ALTER SCHEMA howdah OWNER TO postgres;
    CREATE EXTENSION IF NOT EXISTS file_fdw SCHEMA howdah;
    CREATE SERVER IF NOT EXISTS howdah_log FOREIGN DATA WRAPPER file_fdw;
    CREATE FOREIGN TABLE IF NOT EXISTS ${TABLE} (
      log_time timestamptz, user_name text, database_name text, process_id integer, remote_host text, session_id text,
      application_name text, backend_type text, error_severity text, sql_state_code text, message text, detail text,
      hint text, context text, query text, query_id bigint
    ) SERVER howdah_log OPTIONS (program 'howdah-log', format 'csv', encoding 'UTF8');
    GRANT USAGE ON SCHEMA howdah TO pg_monitor;
    GRANT SELECT ON ${TABLE} TO pg_monitor;
    COMMIT;
  \\endif`;

export type EnsureLogTable = Command<'EnsureLogTable', { primary: string }>;

export const EnsureLogTable: Actor<EnsureLogTable> = {
  type: 'EnsureLogTable',
  run: async ({ primary }, tools) => {
    const { logTables } = tools.observation.cluster.spec;
    // A view of the user's may depend on it. It then stays, and only stops growing.
    const drop = `DO $$ BEGIN DROP FOREIGN TABLE IF EXISTS ${TABLE}; EXCEPTION WHEN dependent_objects_still_exist THEN END $$`;
    await runSQL(tools.run, primary, logTables ? CREATE : drop);
    await updateStatus({ logTable: logTables ? TABLE : undefined }, tools);
    return done;
  },
};
