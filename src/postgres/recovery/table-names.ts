import { literal } from '../sql.ts';
import { type DatabaseAt, rowsOf } from './database.ts';

export interface TableName {
  /** As the user wrote it. */
  given: string;
  schema?: string;
  name: string;
}

export interface Relation {
  oid: string;
  schema: string;
  name: string;
  /** With its schema, as SQL has it. */
  qualified: string;
  /** `pg_class.relkind`. */
  kind: string;
}

export const RELATION_COLUMNS = `pg_class.oid, nspname AS schema, relname AS name, format('%I.%I', nspname, relname) AS qualified, relkind AS kind`;
export const RELATIONS = 'pg_class JOIN pg_namespace ON pg_namespace.oid = relnamespace';

const PART = String.raw`"(?:[^"\0]|"")+"|[\p{L}_][\p{L}\p{N}_$]*`;

/** As SQL reads it: without quotes, a name is in lower case. */
export function parseTableName(given: string): TableName {
  const [, first, second] = new RegExp(`^(?:(${PART})\\.)?(${PART})$`, 'u').exec(given) ?? [];
  const unquoted = (part: string): string =>
    part.startsWith('"')
      ? part.slice(1, -1).replaceAll('""', '"')
      : part.replace(/[A-Z]/g, (letter) => letter.toLowerCase());
  if (!second)
    throw new Error(
      `${given} is not the name of a table. Write TABLE or SCHEMA.TABLE, with double quotes around a part that has dots, quotes, capitals or spaces, as in 'sales."Order Items"'`,
    );
  return { given, schema: first && unquoted(first), name: unquoted(second) };
}

/** Also those that the user may have meant, with other quotes. */
function similarTo(database: DatabaseAt, { given, name }: TableName): Promise<Relation[]> {
  return rowsOf<Relation>(
    database,
    `SELECT ${RELATION_COLUMNS} FROM ${RELATIONS}
     WHERE lower(relname) IN (lower(${literal(name)}), lower(${literal(given)}))
       AND nspname !~ '^pg_|^information_schema$' AND relkind IN ('r', 'p', 'v', 'm', 'f') ORDER BY nspname, relname`,
  );
}

export async function findTable(database: DatabaseAt, wanted: TableName, time: string): Promise<Relation> {
  const similar = await similarTo(database, wanted);
  const [found, other] = similar.filter(
    ({ schema, name }) => name === wanted.name && schema === (wanted.schema ?? schema),
  );
  const listed = similar.map(({ qualified }) => qualified).join(', ');
  const where = `the database ${database.name} had`;
  if (!found) throw new Error(`at ${time}, ${where} no table ${wanted.given}${listed && `. It had ${listed}`}`);
  if (other) throw new Error(`at ${time}, ${where} several tables ${wanted.given}. Name one of ${listed}`);
  if (!['r', 'p'].includes(found.kind))
    throw new Error(`${found.qualified} was a view or a foreign table, and has no rows of its own to recover`);
  return found;
}

export async function refuseExisting(live: DatabaseAt, tables: { schema: string; name: string }[]): Promise<void> {
  const names = literal(JSON.stringify(tables.map(({ schema, name }) => ({ nspname: schema, relname: name }))));
  const [taken] = await rowsOf<Relation>(
    live,
    `SELECT ${RELATION_COLUMNS} FROM ${RELATIONS} JOIN json_to_recordset(${names}) AS wanted (nspname name, relname name)
     USING (nspname, relname) LIMIT 1`,
  );
  if (taken)
    throw new Error(
      `${taken.qualified} exists in the database ${live.name}, and no table is ever overwritten. To have the earlier rows beside it, give --into a schema that has no such table`,
    );
}
