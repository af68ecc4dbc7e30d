import { literal } from '../sql.ts';
import type { DatabaseAt } from './database.ts';
import { definitionOf } from './dump.ts';
import type { ForeignKey, Inventory, Referrer } from './inventory.ts';
import { addKey } from './isolation.ts';

/** What is tried, and may fail without taking the tables with it. */
export interface Extra {
  what: string;
  sql: string;
  /** A condition under which there is nothing to put back. */
  isThere?: string;
}

/** Checking the rows would keep the other table from being written, so it is done apart where it can be. */
export const isCheckedLater = ({ isValid, isOfPartitioned }: ForeignKey): boolean => isValid && !isOfPartitioned;

export const describeKey = ({ name, table }: ForeignKey): string => `the foreign key ${name} of ${table}`;

export const keyAsExtra = (key: ForeignKey): Extra => ({
  what: describeKey(key),
  sql: `${addKey(key)}${isCheckedLater(key) ? ' NOT VALID' : ''}`,
  isThere: `EXISTS (SELECT FROM pg_constraint WHERE conrelid = to_regclass(${literal(key.table)}) AND quote_ident(conname) = ${literal(key.name)})`,
});

/** A new row would otherwise take the number of one that was made after that time, and the rows that refer to it. */
const pastReferrer = ({ sequence, table, column }: Referrer): Extra => ({
  what: `the sequence ${sequence}, past the numbers in ${table}`,
  sql: `SELECT setval(${literal(sequence)}, max(${column})) FROM ${table}`,
  isThere: `(SELECT coalesce(max(${column}) <= (SELECT last_value FROM ${sequence}), true) FROM ${table})`,
});

/** Those that come back in the tables' own transaction. */
export async function extrasOf(scratch: DatabaseAt, encoding: string, inventory: Inventory): Promise<Extra[]> {
  const views: Extra[] = [];
  for (const view of inventory.views) {
    const what = `the ${view.kind === 'm' ? 'materialized view' : 'view'} ${view.qualified}`;
    views.push({ what, sql: await definitionOf(scratch, encoding, view) });
  }
  return [...views, ...inventory.statistics, ...inventory.referrers.map(pastReferrer)];
}
