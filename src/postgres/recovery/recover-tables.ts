import { messageOf } from '../../lib/message.ts';
import { withOwnSettings } from '../session.ts';
import { identifier, literal } from '../sql.ts';
import { type DatabaseAt, inDatabase, rowsOf, serverErrorIn } from './database.ts';
import { type Dump, dumpOf, encodingFor } from './dump.ts';
import { describeKey, extrasOf, isCheckedLater, keyAsExtra } from './extras.ts';
import { type Described, type Inventory, privilegesOf, takeInventory } from './inventory.ts';
import { isolate, undoIsolation } from './isolation.ts';
import { afterDump, beforeDump, type Count, RESULT_MARK } from './load-script.ts';
import { findTable, type Relation, refuseExisting, type TableName } from './table-names.ts';

export interface Load {
  command: string[];
  before: string;
  /** It is sent only if the dump was whole. */
  after: string;
}

export interface Recovery {
  scratch: DatabaseAt;
  live: DatabaseAt;
  /** Feeds a dump of the scratch copy to a program of the primary's, and gives what that printed. */
  pipe: (dump: Dump, load: Load) => Promise<string>;
  say: (step: string) => void;
  tables: TableName[];
  into?: string;
  time: string;
}

export interface Recovered {
  tables: Count[];
  putBack: string[];
  notPutBack: (Described & { why: string })[];
}

const PSQL = ['psql', '--no-psqlrc', '--quiet', '--tuples-only', '--no-align', '--set=ON_ERROR_STOP=1'];

async function inventoryFor({ scratch, tables, time }: Recovery): Promise<Inventory> {
  const sql = `SELECT FROM pg_database WHERE datname = ${literal(scratch.name)}`;
  if ((await rowsOf({ ...scratch, name: 'postgres' }, sql)).length === 0)
    throw new Error(`at ${time}, there was no database ${scratch.name}`);
  await undoIsolation(scratch);
  const roots: Relation[] = [];
  for (const table of tables) roots.push(await findTable(scratch, table, time));
  const inventory = await takeInventory(scratch, roots);
  const unlogged = inventory.tables.find(({ isUnlogged }) => isUnlogged);
  if (unlogged) throw new Error(`${unlogged.qualified} was unlogged, so no backup has its rows`);
  return inventory;
}

async function countRows(scratch: DatabaseAt, tables: Relation[]): Promise<Count[]> {
  const stored = tables.filter(({ kind }) => kind === 'r');
  const counted = await inDatabase(
    scratch,
    stored.map(({ qualified }) => `SELECT count(*) FROM ONLY ${qualified};`).join('\n'),
  );
  const counts = counted.split('\n');
  return stored.map(({ qualified }, index) => ({ table: qualified, rows: Number(counts[index]) }));
}

/** Without pg_dump's comments and settings. */
const gistOf = (sql: string): string => sql.replace(/^(--.*|SET .*|SELECT pg_catalog\.set_config.*|)\n/gm, '').trim();

async function checkKeys(live: DatabaseAt, { foreignKeys }: Inventory, result: Recovered): Promise<void> {
  for (const key of foreignKeys.filter((each) => isCheckedLater(each) && result.putBack.includes(describeKey(each)))) {
    const definition = `ALTER TABLE ${key.table} VALIDATE CONSTRAINT ${key.name}`;
    await inDatabase(live, definition).catch((error: unknown) => {
      const why = `It holds for new rows, but some that are there break it, or could not be checked, ${messageOf(error)}`;
      result.notPutBack.push({ what: `the check of ${describeKey(key)}`, why, definition });
    });
  }
}

async function load(
  { live, pipe }: Recovery,
  dump: Dump,
  before: string,
  after: string,
): Promise<{ what: string; failure: string | null }[]> {
  const command = withOwnSettings(['env', `PGDATABASE=${live.name}`, ...PSQL], { client_min_messages: 'error' });
  const printed = await pipe(dump, { command, before, after }).catch((error: unknown) => {
    throw new Error(`the tables could not be copied to the database ${live.name}: ${serverErrorIn(messageOf(error))}`);
  });
  const [, outcomes] = new RegExp(`^${RESULT_MARK}(.*)`, 'ms').exec(printed) ?? [];
  if (!outcomes) throw new Error(`the copy to the database ${live.name} ended without an answer`);
  return JSON.parse(outcomes) as { what: string; failure: string | null }[];
}

/** All of the tables come back, or none. With `into`, they come without what ties them to other tables. */
export async function recoverTables(recovery: Recovery): Promise<Recovered> {
  const { scratch, live, into, say } = recovery;
  const inventory = await inventoryFor(recovery);
  const tables = inventory.tables.map((table) =>
    into ? { ...table, schema: into, qualified: `${identifier(into)}.${identifier(table.name)}` } : table,
  );
  await refuseExisting(live, tables);
  const encoding = await encodingFor(scratch);
  const extras = into ? [] : await extrasOf(scratch, encoding, inventory);
  await isolate(scratch, inventory, into);
  const counts = await countRows(scratch, tables);
  const privileges = await privilegesOf(scratch, [...tables, ...inventory.views]);
  const keys = into ? [] : inventory.foreignKeys.map(keyAsExtra);

  say(`Copying ${counts.reduce((sum, { rows }) => sum + rows, 0)} rows to the database ${live.name}`);
  const outcomes = await load(
    recovery,
    dumpOf(scratch.name, encoding, tables),
    beforeDump(into ? [{ name: into, creation: `CREATE SCHEMA ${identifier(into)}` }] : inventory.schemas),
    afterDump({ counts, privileges, extras, parents: into ? [] : inventory.parents, keys }),
  ).catch((error: unknown) => {
    const isPartition = !into && inventory.parents.length > 0;
    throw isPartition ? new Error(`${messageOf(error)}. With --into, it comes back apart from its parent`) : error;
  });
  const result: Recovered = {
    tables: counts,
    putBack: outcomes.flatMap(({ what, failure }) => (failure ? [] : what)),
    notPutBack: [
      ...outcomes.flatMap(({ what, failure }) =>
        failure
          ? {
              what,
              why: failure,
              definition: gistOf([...extras, ...keys].find((each) => each.what === what)?.sql ?? ''),
            }
          : [],
      ),
      ...(into ? [] : inventory.others).map((other) => ({
        ...other,
        why: 'It depended on the table, and is no view or foreign key',
      })),
    ],
  };
  await checkKeys(live, inventory, result);
  return result;
}
