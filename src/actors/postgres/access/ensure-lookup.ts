import { POOLER_ROLE } from '../../../api/postgres/names.ts';
import { literal, runSQL } from '../../../postgres/sql.ts';
import { type Command, done } from '../../common/actor.ts';
import { updateStatus } from '../../common/write-status.ts';
import type { Actor } from '../actor.ts';

const BODY = literal(`
  SELECT rolname::text, rolpassword FROM pg_authid
  WHERE rolname = $1 AND rolcanlogin AND rolname !~ '^(postgres$|howdah_)' AND coalesce(rolvaliduntil > now(), true)`);

const SCRIPT = `
  SELECT to_regrole('${POOLER_ROLE}') IS NULL AS lacks_role, NOT EXISTS (
    SELECT FROM pg_proc, pg_roles WHERE pg_proc.oid = to_regprocedure('howdah.lookup(text)') AND prosrc = ${BODY}
      AND prosecdef AND NOT has_function_privilege('public', pg_proc.oid, 'EXECUTE')
      AND rolname = '${POOLER_ROLE}' AND rolcanlogin AND has_function_privilege(pg_roles.oid, pg_proc.oid, 'EXECUTE')
      AND has_schema_privilege(pg_roles.oid, pronamespace, 'USAGE')
      AND has_database_privilege(pg_roles.oid, 'postgres', 'CONNECT')) AS is_due \\gset
  \\if :is_due
    BEGIN;
    \\if :lacks_role
      CREATE ROLE ${POOLER_ROLE};
    \\endif
    ALTER ROLE ${POOLER_ROLE} LOGIN;
    CREATE SCHEMA IF NOT EXISTS howdah;
    ALTER SCHEMA howdah OWNER TO postgres;
    DROP FUNCTION IF EXISTS howdah.lookup(text);
    CREATE FUNCTION howdah.lookup(text) RETURNS TABLE (name text, verifier text)
      LANGUAGE sql STABLE SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS ${BODY};
    REVOKE ALL ON FUNCTION howdah.lookup(text) FROM PUBLIC;
    GRANT CONNECT ON DATABASE postgres TO ${POOLER_ROLE};
    GRANT USAGE ON SCHEMA howdah TO ${POOLER_ROLE};
    GRANT EXECUTE ON FUNCTION howdah.lookup(text) TO ${POOLER_ROLE};
    COMMIT;
  \\endif
SELECT to_json(ARRAY(SELECT rolname FROM pg_authid WHERE rolcanlogin AND rolpassword LIKE 'md5%' ORDER BY 1 LIMIT 10));`;

export type EnsureLookup = Command<'EnsureLookup', { primary: string }>;

/** The role that poolers log in as, and the one function by which it learns a client's verifier. It notes whom that fails. */
export const EnsureLookup: Actor<EnsureLookup> = {
  type: 'EnsureLookup',
  run: async ({ primary }, tools) => {
    const md5Roles = JSON.parse(await runSQL(tools.run, primary, SCRIPT)) as string[];
    await updateStatus({ md5Roles: md5Roles.length > 0 ? md5Roles : undefined }, tools);
    return done;
  },
};
