import { identifier, literal, plpgsql } from '../sql.ts';
import type { Extra } from './extras.ts';
import type { Parent, Privileges, Schema } from './inventory.ts';
import { attach } from './isolation.ts';

// What surrounds the dump on the primary. It is one transaction, which nothing before the dump's end commits.

export const RESULT_MARK = 'howdah recover: ';

export interface Count {
  table: string;
  rows: number;
}

function attempt({ what, sql, isThere = 'false' }: Extra): string {
  const note = (failure: string): string => `INSERT INTO pg_temp.outcomes VALUES (${literal(what)}, ${failure})`;
  // Applications queue behind a lock that this waits for.
  return `SET lock_timeout = '5s'; ${plpgsql(
    `BEGIN IF NOT ${isThere} THEN EXECUTE ${literal(sql)}; ${note('NULL')}; END IF; EXCEPTION WHEN OTHERS THEN ${note('SQLERRM')}; END`,
  )}`;
}

function compare({ table, rows }: Count): string {
  const message = literal(`${table} had ${rows} rows in the scratch copy, but this many arrived: `);
  return plpgsql(
    `DECLARE arrived bigint := (SELECT count(*) FROM ONLY ${table});
     BEGIN IF arrived <> ${rows} THEN RAISE EXCEPTION USING MESSAGE = ${message} || arrived; END IF; END`,
  );
}

/** The superuser makes them, and so its default privileges would be added to what they had. */
function revokeSurplus(privileges: Privileges[]): string {
  return plpgsql(`DECLARE surplus record; BEGIN
    FOR surplus IN SELECT relation, privilege_type, grantee
      FROM json_to_recordset(${literal(JSON.stringify(privileges))}) AS earlier (relation text, granted jsonb)
      JOIN pg_class ON oid = to_regclass(relation) AND oid NOT IN (TABLE pg_temp.not_ours), aclexplode(relacl)
      WHERE NOT granted ? (privilege_type || ' ' || grantee::regrole)
    LOOP
      EXECUTE format('REVOKE %s ON %s FROM %s', surplus.privilege_type, surplus.relation,
        CASE surplus.grantee WHEN 0 THEN 'PUBLIC' ELSE surplus.grantee::regrole::text END);
    END LOOP; END`);
}

export function beforeDump(schemas: Schema[]): string {
  const create = ({ name, creation }: Schema): string =>
    plpgsql(`BEGIN IF to_regnamespace(${literal(identifier(name))}) IS NULL THEN ${creation}; END IF; END`);
  const statements = [
    "SET client_encoding = 'UTF8'",
    'BEGIN',
    // A view may have been made again by hand.
    "CREATE TEMPORARY TABLE not_ours AS SELECT oid FROM pg_class WHERE relkind NOT IN ('i', 'I', 't')",
    ...schemas.map(create),
  ];
  return `${statements.join(';\n')};\n`;
}

export interface AfterDump {
  counts: Count[];
  privileges: Privileges[];
  extras: Extra[];
  parents: Parent[];
  keys: Extra[];
}

/** What locks other tables comes last. Each key has a transaction of its own, so that no lock is held in a wait for the next. */
export function afterDump({ counts, privileges, extras, parents, keys }: AfterDump): string {
  const statements = [
    "SET client_encoding = 'UTF8'",
    ...counts.flatMap((count) => [compare(count), `ANALYZE ${count.table}`]),
    'CREATE TEMPORARY TABLE outcomes (what text, failure text)',
    ...extras.map(attempt),
    revokeSurplus(privileges),
    "SET lock_timeout = '5s'",
    ...parents.map(attach),
    'COMMIT',
    ...keys.map(attempt),
    `SELECT '${RESULT_MARK}' || to_json(ARRAY(SELECT outcomes FROM pg_temp.outcomes))::text`,
  ];
  return `${statements.join(';\n')};\n`;
}
