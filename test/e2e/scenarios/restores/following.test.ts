import { expect } from 'vitest';
import { manifestOf, SMALL } from '../../support/database.ts';
import { attempt } from '../../support/howdah.ts';
import { eventually, remove } from '../../support/kube.ts';
import { OldPostgres } from '../../support/old-postgres.ts';
import { test } from '../../support/sandbox.ts';

const SCHEMA = `
  CREATE EXTENSION citext; CREATE TYPE mood AS ENUM ('sad', 'glad');
  CREATE TABLE "Who's ""who""" (id int GENERATED ALWAYS AS IDENTITY PRIMARY KEY, name citext,
    length int GENERATED ALWAYS AS (length(name)) STORED, visits int DEFAULT 0);
  CREATE TABLE visits (id serial, mood mood, who int REFERENCES "Who's ""who""", PRIMARY KEY (id, mood)) PARTITION BY LIST (mood);
  CREATE TABLE sad PARTITION OF visits FOR VALUES IN ('sad'); CREATE TABLE glad PARTITION OF visits DEFAULT;
  CREATE FUNCTION count_visit() RETURNS trigger LANGUAGE plpgsql
    AS $$BEGIN UPDATE public."Who's ""who""" SET visits = visits + 1; RETURN NEW; END$$;
  CREATE TRIGGER counting AFTER INSERT ON visits FOR EACH ROW EXECUTE FUNCTION count_visit();
  INSERT INTO "Who's ""who""" (name) VALUES ('née')`;
const VISIT = "INSERT INTO visits (mood, who) VALUES ('glad', 1) RETURNING id";

const howdah = async (namespace, args, input) => {
  const { code, stdout, stderr } = await attempt([...args, '-n', namespace], { input });
  return `${code} ${stdout || stderr}`;
};

const follows = (db) =>
  db.shows({ state: 'Restoring', Redundant: 'True', step: expect.stringMatching(/^Following.*were verified/) });

const missingOn = async (side, writer) => {
  await writer.stop();
  const present = new Set((await side.query('SELECT id FROM ledger')).map(({ id }) => id));
  return writer.acknowledged.filter(({ id }) => !present.has(id));
};

test('the runbook moves an older server in under writes, through a failover, and changes flow back', async ({
  create,
  namespace,
  startWriter,
}) => {
  const old = await new OldPostgres(namespace).create();
  await old.query(`${SCHEMA}; CREATE TABLE heap (n int)`);
  await old.query('CREATE TABLE other (id serial PRIMARY KEY)', old.databases[1]);
  const writer = await startWriter(old);
  const file = JSON.stringify(manifestOf('db', namespace, { ...SMALL, ...old.spec }));
  expect(await howdah(namespace, ['import', 'check', '-f', '-'], file)).toMatch(/^1 .*public.heap have no replica/s);
  await old.query('ALTER TABLE heap REPLICA IDENTITY FULL');

  const db = await create(old.spec);
  const { primary, import: progress } = await follows(db);
  expect(progress.databases).toMatchObject([{ tablesCopied: 5, heldBytes: expect.any(Number) }, { tablesCopied: 1 }]);
  expect(await howdah(namespace, ['import', 'check', 'db'])).toMatch(/^0 .*Nothing is in the way/s);
  await eventually(() => expect(db.queryOnce('SELECT 1')).rejects.toThrow(/too many connections for database/));

  await old.query(VISIT);
  await old.query('INSERT INTO other DEFAULT VALUES', old.databases[1]);
  await old.asSuperuser(`SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE usename = '${old.owner}_mover'`);
  await remove('Pod', namespace, `${primary}-0`);
  const { primary: next } = await db.shows({ primary: expect.stringMatching(`^(?!${primary})`) });
  await old.query('ALTER TABLE heap ADD note text; INSERT INTO heap VALUES (1)');
  await db.shows({ Stalled: 'True', step: expect.stringContaining('table public.heap differs') });
  await db.psql(next, 'ALTER TABLE heap ADD note text', old.owner);
  await follows(db);

  await db.psql(next, `UPDATE "Who's ""who""" SET name = 'other'`, old.owner);
  expect(await howdah(namespace, ['cutover', 'db', '--yes'])).toMatch(/^1 Failed: Refused: these tables differ: .*who/);
  expect(await howdah(namespace, ['import', 'verify', 'db', '--recopy'])).toMatch(/^0 .*being copied again/);
  await follows(db);
  expect(writer.errors).toBe(0);

  // Before PostgreSQL 16, only a superuser may subscribe.
  await old.asSuperuser(`ALTER ROLE ${old.owner}_mover SUPERUSER`);
  const { clusterIP } = (await db.get('Service', 'db-rw')).spec;
  const cutover = ['cutover', 'db', '--yes', '--reverse', `--reverse-host=${clusterIP}`];
  expect(await howdah(namespace, cutover)).toMatch(/^0 Succeeded: This cluster takes the writes/);
  expect(await missingOn(db, writer)).toEqual([]);
  await expect(old.query('SELECT 1')).rejects.toThrow(/permission denied for database/);
  expect(await old.slots()).toEqual([]);
  expect(await db.query(VISIT)).toEqual([{ id: 2 }]);
  expect(await db.psql(next, 'INSERT INTO other DEFAULT VALUES RETURNING id', old.databases[1])).toBe('2');

  await db.shows({ Ready: 'True', Redundant: 'True', step: expect.stringContaining('Changes flow back') });
  expect(await db.operate({ type: 'Switchover' })).toMatch(/^Succeeded/);
  await db.query(VISIT);
  const [, reopening] = /databases: (.*)/.exec(await howdah(namespace, ['import', 'end', 'db', '--yes']));
  await old.asSuperuser(reopening);
  await old.query(VISIT);
  const counted = `SELECT count(*)::int AS rows, (SELECT visits FROM "Who's ""who""") FROM visits`;
  expect(await old.query(counted)).toEqual([{ rows: 4, visits: 4 }]);
  await db.ready();
});

test('a lost slot is named, the import starts again, and a cut-over outlasts its operator', async ({
  create,
  namespace,
  operator,
  startWriter,
}) => {
  const old = await new OldPostgres(namespace).create();
  const writer = await startWriter(old);
  const db = await create({ ...old.spec, instances: 1 });
  const verified = () => db.shows({ step: expect.stringContaining('were verified') });
  const { slot } = (await verified()).import.databases[0];
  await eventually(() => old.asSuperuser(`SELECT pg_drop_replication_slot('${slot}')`));
  await db.shows({ Stalled: 'True', step: expect.stringContaining('howdah import restart db') });
  expect(await howdah(namespace, ['import', 'restart', 'db', '--yes'])).toMatch(/^0 Succeeded/);
  await verified();

  const operation = await db.request({ type: 'Cutover' });
  await eventually(async () =>
    expect((await db.get('PostgresOperation', operation)).status.phase).toMatch(/Running|Succeeded/),
  );
  await operator.restart();
  expect(await db.outcome(operation)).toMatchObject({ phase: 'Succeeded' });
  expect([await missingOn(db, writer), await old.slots()]).toEqual([[], []]);
  await expect(old.query('SELECT 1')).rejects.toThrow(/too many connections/);
  await db.ready();
});

test.for(['pods', 'hosts'])(
  'a deletion on %s drops the slots on the source',
  async (runtime, { createOn, namespace }) => {
    const old = await new OldPostgres(namespace).create();
    const db = await createOn(runtime, 24, { ...old.spec, instances: 1 });
    await db.shows({ step: expect.stringContaining('were verified') });
    expect(await old.slots()).toHaveLength(4);
    await db.delete();
    expect(await old.slots()).toEqual([]);
  },
);
