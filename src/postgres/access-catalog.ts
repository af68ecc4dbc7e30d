import type { Attributes } from '../api/postgres/role-spec.ts';
import type { Executor } from '../lib/executor.ts';
import { runSQL } from './sql.ts';

/** The comment on a personal login. It is in the database, so a restored one still knows whom to lock out. */
export const PERSON_MARK = 'A personal login, managed by Howdah';

/** The comment on the login that takes turns with a role. */
export const SECOND_LOGIN_MARK = 'A second login, managed by Howdah';

export interface FoundRole {
  name: string;
  attributes: Attributes;
  verifier: string | null;
  connectionLimit: number;
  person: boolean;
  isSecondLogin: boolean;
  grants: { role: string; grantor: string; inherit: boolean; admin: boolean }[];
  /** Each as `name=value`. */
  settings: string[];
  /** The databases that it owns, or where it owns something or holds a privilege. */
  tiedTo: string[];
}

/** It holds verifiers, so it is never logged. */
export interface Catalog {
  roles: FoundRole[];
  databases: { name: string; owner: string }[];
  /** Names that are stored in the server's own encoding, which no client that sends UTF-8 can log in with. */
  converted?: string[];
}

const CATALOG = `
  SELECT json_build_object(
    'roles', ARRAY(SELECT json_build_object(
      'name', rolname,
      'attributes', json_build_object('login', rolcanlogin, 'inherit', rolinherit, 'superuser', rolsuper,
        'createdb', rolcreatedb, 'createrole', rolcreaterole, 'replication', rolreplication, 'bypassrls', rolbypassrls),
      'verifier', rolpassword,
      'connectionLimit', rolconnlimit,
      'isSecondLogin', shobj_description(r.oid, 'pg_authid') IS NOT DISTINCT FROM '${SECOND_LOGIN_MARK}',
      'person', shobj_description(r.oid, 'pg_authid') IS NOT DISTINCT FROM '${PERSON_MARK}',
      'grants', ARRAY(SELECT json_build_object('role', pg_get_userbyid(roleid), 'grantor', pg_get_userbyid(grantor),
        'inherit', coalesce((to_jsonb(m) -> 'inherit_option')::boolean, rolinherit), 'admin', admin_option)
        FROM pg_auth_members m WHERE member = r.oid),
      'settings', ARRAY(SELECT unnest(setconfig) FROM pg_db_role_setting WHERE setrole = r.oid AND setdatabase = 0),
      'tiedTo', ARRAY(SELECT datname FROM pg_database d WHERE EXISTS (
        SELECT FROM pg_shdepend WHERE refclassid = 'pg_authid'::regclass AND refobjid = r.oid
          AND (dbid = d.oid OR (classid = 'pg_database'::regclass AND objid = d.oid)))))
      FROM pg_authid r),
    'databases', ARRAY(SELECT json_build_object('name', datname, 'owner', pg_get_userbyid(datdba)) FROM pg_database),
  'converted', ARRAY(SELECT encode(convert_to(name, 'UTF8'), 'hex')
    FROM (SELECT rolname::text FROM pg_authid UNION SELECT datname::text FROM pg_database) names (name)
    WHERE CASE WHEN current_setting('server_encoding') ~ '^LATIN[1259]$'
      THEN convert_to(name, 'UTF8') <> convert_to(name, current_setting('server_encoding')) END))`;

export async function readCatalog(run: Executor, primary: string): Promise<Catalog> {
  const catalog = JSON.parse(await runSQL(run, primary, CATALOG)) as Catalog;
  return { ...catalog, converted: catalog.converted?.map((hex) => Buffer.from(hex, 'hex').toString()) };
}
