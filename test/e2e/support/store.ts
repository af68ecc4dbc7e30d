import { expect } from 'vitest';
import { secretTexts } from './secrets.ts';

/** A database that is not called app, with partitions, a view and foreign keys. */
export const STORE = { roles: [{ name: 'web' }], databases: [{ name: 'store', owner: 'web' }] };

const SCHEMA = `
  CREATE TABLE customers (id int PRIMARY KEY); INSERT INTO customers VALUES (1);
  CREATE TABLE orders (id serial PRIMARY KEY, customer int REFERENCES customers, note text) PARTITION BY HASH (id);
  CREATE TABLE even PARTITION OF orders FOR VALUES WITH (MODULUS 2, REMAINDER 0);
  CREATE TABLE odd PARTITION OF orders FOR VALUES WITH (MODULUS 2, REMAINDER 1);
  CREATE TABLE items (order_id int REFERENCES orders);
  CREATE VIEW totals AS SELECT count(*)::int AS orders, md5(string_agg(note, '' ORDER BY id)) FROM orders;
  INSERT INTO orders (customer, note) SELECT 1, repeat(md5(n::text), 30) FROM generate_series(1, 10000) n;
  INSERT INTO items VALUES (1)`;

export const asWeb = (db) => Object.assign(db, { secret: () => secretTexts(db.namespace, `${db.name}-role-web`) });

/** Gives what the view says, and a time at which it did. */
export async function stock(db) {
  await asWeb(db).query(SCHEMA);
  const totals = await db.query('TABLE totals');
  const [{ time }] = await db.query('SELECT clock_timestamp()::text AS time');
  return { totals, time };
}

export async function expectWhole(db, totals) {
  expect(await db.query('TABLE totals')).toEqual(totals);
  await expect(db.query('INSERT INTO items VALUES (-1)')).rejects.toThrow(/violates foreign key/);
}
