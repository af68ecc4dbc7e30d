import { expect } from 'vitest';
import { eventually, kubectl } from '../support/kube.ts';
import { asRole } from '../support/logins.ts';
import { test } from '../support/sandbox.ts';

test('logTables: the log is in a table and on standard output, and stays within its bound', async ({
  create,
  namespace,
}) => {
  const db = await create({
    instances: 1,
    logTables: true,
    roles: [{ name: 'app' }, { name: 'watcher', memberOf: ['pg_monitor'], secret: { database: 'postgres' } }],
    databases: [{ name: 'app', owner: 'app' }],
  });
  await db.shows({ Ready: 'True', logTable: 'howdah.log' });
  const say = (text) => db.query(`DO $$ BEGIN RAISE WARNING '%', $text$${text}$text$; END $$`);
  const printed = (text, seconds = 30) =>
    eventually(
      async () => expect(await kubectl('-n', namespace, 'logs', 'db-1-0', '--tail=50')).toContain(text),
      seconds,
    );
  const warnings = (columns) =>
    asRole(db, 'watcher', `SELECT ${columns} FROM howdah.log WHERE error_severity = 'WARNING' AND user_name = 'app'`);

  const awkward = 'one, "two"\n\\.\nthree é';
  await say(awkward);
  // Not UTF-8, as a database in another encoding would log it.
  await db.psql('db-1', "CREATE DATABASE latin ENCODING LATIN1 LOCALE 'C' TEMPLATE template0");
  await db.psql('db-1', "DO $$ BEGIN RAISE WARNING 'caf%', chr(233); END $$", 'latin');
  await eventually(
    async () => expect(await warnings("message, log_time > now() - '5 min'::interval")).toBe(`${awkward}|t`),
    30,
  );
  await printed('three é');
  await expect(db.queryOnce('TABLE howdah.log', 'rw', { database: 'postgres' })).rejects.toThrow(/permission denied/);

  const megabytes = async () =>
    Number.parseInt(await db.exec('db-1', ['du', '-sm', '--apparent-size', '/tmp/log']), 10);
  for (let round = 0; round < 3; round++) {
    await db.query("DO $$ BEGIN FOR i IN 1..900 LOOP RAISE WARNING '%', repeat('x', 9000); END LOOP; END $$");
    await eventually(async () => expect(await megabytes()).toBeLessThanOrEqual(17), 30);
  }
  await say('the last');
  await eventually(
    async () => expect(await warnings("bool_or(message = 'the last'), bool_or(message ~ '^one')")).toBe('t|f'),
    30,
  );
  // After such a burst the kubelet may turn to a new file at any moment, and kubectl reads only that one.
  await eventually(async () => {
    await say('still printed');
    await printed('still printed', 2);
  }, 30);

  expect(await db.change({ logTables: false })).toEqual(['Restart db-1']);
  expect(await db.psql('db-1', "SELECT to_regclass('howdah.log')", 'postgres')).toBe('');
  await say('without the collector');
  await printed('without the collector');
});
