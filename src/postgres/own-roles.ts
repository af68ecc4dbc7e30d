import { MONITOR_ROLE, POOLER_ROLE, REPLICATION_ROLE } from '../api/postgres/names.ts';
import { roleSettings } from './session.ts';
import { literal } from './sql.ts';

// What Howdah's own roles need. They lean on no right that PUBLIC has, since a DBA may revoke those.

/** Each of these gives statements, which psql then runs. With nothing to mend, nothing is written. */
const each = (...queries: string[]): string => queries.map((query) => `${query} \\gexec\n`).join('');

const OWN = `pg_roles r WHERE rolname IN ('${REPLICATION_ROLE}', '${POOLER_ROLE}', '${MONITOR_ROLE}')`;

/** To run in any other database. Patroni, pgBackRest, poolers and the exporter all log in to `postgres`. */
export const POSTGRES_DATABASE = each(
  "SELECT 'CREATE DATABASE postgres TEMPLATE template0' WHERE NOT EXISTS (SELECT FROM pg_database WHERE datname = 'postgres')",
  "SELECT 'ALTER DATABASE postgres ALLOW_CONNECTIONS true' FROM pg_database WHERE datname = 'postgres' AND NOT datallowconn",
);

const LOGINS = each(
  `SELECT 'CREATE ROLE ${REPLICATION_ROLE}' WHERE to_regrole('${REPLICATION_ROLE}') IS NULL`,
  `SELECT 'ALTER ROLE ${REPLICATION_ROLE} REPLICATION' FROM ${OWN} AND rolname = '${REPLICATION_ROLE}' AND NOT rolreplication`,
  `SELECT format('ALTER ROLE %I LOGIN CONNECTION LIMIT -1', rolname) FROM ${OWN} AND NOT (rolcanlogin AND rolconnlimit = -1)`,
  "SELECT 'ALTER DATABASE postgres CONNECTION LIMIT -1' FROM pg_database WHERE datname = 'postgres' AND datconnlimit <> -1",
  `SELECT format('GRANT CONNECT ON DATABASE postgres TO %I', rolname) FROM ${OWN}
     AND NOT has_database_privilege(oid, 'postgres', 'CONNECT')`,
);

const RESERVED_CONNECTIONS = each(
  `SELECT format('GRANT pg_use_reserved_connections TO %I WITH INHERIT true', rolname) FROM ${OWN}
     AND NOT pg_has_role(oid, 'pg_use_reserved_connections', 'USAGE')`,
);

/** What pg_rewind calls, and no login may by default. */
const FOR_REWIND = [
  'pg_ls_dir(text, boolean, boolean)',
  'pg_stat_file(text, boolean)',
  'pg_read_binary_file(text)',
  'pg_read_binary_file(text, bigint, bigint, boolean)',
];

/** Those that PUBLIC had when the database was made. */
const wasPublic = (catalog: string, oid: string): string => `NOT EXISTS (
  SELECT FROM pg_init_privs WHERE classoid = '${catalog}'::regclass AND objoid = ${oid} AND objsubid = 0
    AND NOT EXISTS (SELECT FROM aclexplode(initprivs) WHERE grantee = 0))`;

const RIGHTS = each(
  `SELECT format('GRANT USAGE ON SCHEMA pg_catalog TO %I', rolname) FROM ${OWN}
     AND NOT has_schema_privilege(oid, 'pg_catalog', 'USAGE')`,
  `SELECT format('GRANT EXECUTE ON FUNCTION %s TO ${REPLICATION_ROLE}', name)
     FROM unnest(ARRAY[${FOR_REWIND.map(literal).join(', ')}]) name
     WHERE NOT has_function_privilege('${REPLICATION_ROLE}', name, 'EXECUTE')`,
  `SELECT format('GRANT EXECUTE ON FUNCTION %s TO %I', string_agg(p.oid::regprocedure::text, ', '), rolname) FROM pg_proc p, ${OWN}
     AND proacl IS NOT NULL AND p.oid < 16384 AND pronamespace = 'pg_catalog'::regnamespace
     AND NOT has_function_privilege(r.oid, p.oid, 'EXECUTE') AND ${wasPublic('pg_proc', 'p.oid')} GROUP BY rolname`,
  `SELECT format('GRANT SELECT ON %s TO %I', string_agg(c.oid::regclass::text, ', '), rolname) FROM pg_class c, ${OWN}
     AND relnamespace = 'pg_catalog'::regnamespace AND relkind IN ('r', 'v') AND c.oid < 16384
     AND NOT has_table_privilege(r.oid, c.oid, 'SELECT') AND ${wasPublic('pg_class', 'c.oid')} GROUP BY rolname`,
);

function settings(version: number): string {
  const rows = Object.entries(roleSettings(version)).map(([name, value]) => `(${literal(name)}, ${literal(value)})`);
  return each(
    `SELECT format('ALTER ROLE %I SET %I = %L', rolname, name, value) FROM (VALUES ${rows.join(', ')}) wanted (name, value), ${OWN}
       AND NOT EXISTS (SELECT FROM pg_db_role_setting WHERE setrole = r.oid AND setdatabase = 0 AND name || '=' || value = ANY (setconfig))`,
    `SELECT format('ALTER ROLE %I IN DATABASE postgres RESET ALL', rolname) FROM pg_db_role_setting, ${OWN}
       AND setrole = r.oid AND setdatabase = (SELECT oid FROM pg_database WHERE datname = 'postgres')`,
  );
}

/** The first image's Patroni gives no settings when it logs in, and no standby allows a serializable transaction. */
const FOR_FIRST_IMAGE = each(
  `SELECT format('ALTER ROLE postgres IN DATABASE postgres SET default_transaction_isolation = %L', 'read committed')
     WHERE NOT EXISTS (SELECT FROM pg_db_role_setting WHERE setrole = 'postgres'::regrole AND setdatabase <> 0
       AND 'default_transaction_isolation=read committed' = ANY (setconfig))`,
);

export function ownRolesScript(version: number, isFirstImage: boolean): string {
  return `SET lock_timeout = '3s';\n${LOGINS}${version >= 16 ? RESERVED_CONNECTIONS : ''}${RIGHTS}${settings(version)}${isFirstImage ? FOR_FIRST_IMAGE : ''}`;
}
