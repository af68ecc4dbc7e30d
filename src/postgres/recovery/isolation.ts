import { identifier, literal } from '../sql.ts';
import { type DatabaseAt, inDatabase } from './database.ts';
import type { ForeignKey, Inventory, Parent, Table } from './inventory.ts';

// pg_dump can neither leave out a foreign key nor rename a schema, so that is done to the scratch copy beforehand.
// The scratch copy notes how to undo it, since a later attempt may want other tables.

const UNDO = 'howdah_recover.undo';

export const addKey = ({ table, name, definition }: ForeignKey): string =>
  `ALTER TABLE ${table} ADD CONSTRAINT ${name} ${definition}`;

export const attach = ({ table, parent, bound }: Parent): string =>
  bound ? `ALTER TABLE ${parent} ATTACH PARTITION ${table} ${bound}` : `ALTER TABLE ${table} INHERIT ${parent}`;

const detach = ({ table, parent, bound }: Parent): string =>
  bound ? `ALTER TABLE ${parent} DETACH PARTITION ${table}` : `ALTER TABLE ${table} NO INHERIT ${parent}`;

type Change = [change: string, undo: string];

const move = ({ qualified, schema, name }: Table, into: string): Change => [
  `ALTER TABLE ${qualified} SET SCHEMA ${identifier(into)}`,
  `ALTER TABLE ${identifier(into)}.${identifier(name)} SET SCHEMA ${identifier(schema)}`,
];

export async function isolate(scratch: DatabaseAt, inventory: Inventory, into?: string): Promise<void> {
  const changes = [
    ...inventory.foreignKeys.map(
      (key): Change => [`ALTER TABLE ${key.table} DROP CONSTRAINT ${key.name}`, addKey(key)],
    ),
    ...inventory.parents.map((parent): Change => [detach(parent), attach(parent)]),
    ...(into ? inventory.tables.map((table) => move(table, into)) : []),
  ];
  const script = [
    'BEGIN',
    `CREATE SCHEMA howdah_recover; CREATE TABLE ${UNDO} (number serial, statement text)`,
    ...(into ? [`CREATE SCHEMA IF NOT EXISTS ${identifier(into)}`] : []),
    ...changes.flatMap(([change, undo]) => [change, `INSERT INTO ${UNDO} (statement) VALUES (${literal(undo)})`]),
    'COMMIT',
  ];
  await inDatabase(scratch, script.join(';\n'));
}

export async function undoIsolation(scratch: DatabaseAt): Promise<void> {
  await inDatabase(
    scratch,
    `SELECT to_regclass('${UNDO}') IS NOT NULL AS is_isolated \\gset
     \\if :is_isolated
     BEGIN;
     SELECT statement FROM ${UNDO} ORDER BY number DESC \\gexec
     DROP SCHEMA howdah_recover CASCADE;
     COMMIT;
     \\endif`,
  );
}
