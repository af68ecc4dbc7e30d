import { identifier, literal, plpgsql } from '../sql.ts';
import type { ForeignKey, Inventory } from './inventory.ts';
import { addKey, attach } from './isolation.ts';

// What surrounds the dump on the primary. It is one transaction, which only the last line commits.

export const RESULT_MARK = 'howdah recover: ';

export interface Count {
  table: string;
  rows: number;
}

/** What is tried, and may fail without taking the tables with it. */
export interface Extra {
  what: string;
  sql: string;
  /** A condition under which it was never lost. */
  isThere?: string;
}

/** Checking the rows would keep the other table from being written, so it is done after the commit where it can be. */
export const isCheckedLater = ({ isValid, isOfPartitioned }: ForeignKey): boolean => isValid && !isOfPartitioned;

export const describeKey = ({ name, table }: ForeignKey): string => `the foreign key ${name} of ${table}`;

export const keyAsExtra = (key: ForeignKey): Extra => ({
  what: describeKey(key),
  sql: `${addKey(key)}${isCheckedLater(key) ? ' NOT VALID' : ''}`,
  isThere: `EXISTS (SELECT FROM pg_constraint WHERE conrelid = to_regclass(${literal(key.table)}) AND quote_ident(conname) = ${literal(key.name)})`,
});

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

export function beforeDump(schemas: { name: string; owner?: string }[]): string {
  const create = ({ name, owner }: (typeof schemas)[number]): string => {
    const schema = identifier(name);
    const creation = `CREATE SCHEMA ${schema}${owner ? ` AUTHORIZATION ${identifier(owner)}` : ''}`;
    return plpgsql(`BEGIN IF to_regnamespace(${literal(schema)}) IS NULL THEN ${creation}; END IF; END`);
  };
  return `${["SET client_encoding = 'UTF8'", 'BEGIN', ...schemas.map(create)].join(';\n')};\n`;
}

export function afterDump(counts: Count[], parents: Inventory['parents'], extras: Extra[]): string {
  const statements = [
    "SET client_encoding = 'UTF8'",
    ...counts.flatMap((count) => [compare(count), `ANALYZE ${count.table}`]),
    "SET lock_timeout = '5s'",
    ...parents.map(attach),
    'CREATE TEMPORARY TABLE outcomes (what text, failure text)',
    ...extras.map(attempt),
    'COMMIT',
    `SELECT '${RESULT_MARK}' || to_json(ARRAY(SELECT outcomes FROM pg_temp.outcomes))::text`,
  ];
  return `${statements.join(';\n')};\n`;
}
