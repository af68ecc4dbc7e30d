import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { expect } from 'vitest';
import { Database } from '../../support/database.ts';
import { attempt } from '../../support/howdah.ts';
import { eventually, kubectl, list, run } from '../../support/kube.ts';
import { asRole, publishedFor } from '../../support/logins.ts';
import { protectedBy } from '../../support/s3.ts';
import { test } from '../../support/sandbox.ts';
import { borrowSecrets, secretTexts } from '../../support/secrets.ts';

test('examples/production.yaml needs no SQL but the schema, and its report holds no secret', async ({
  namespace,
  onTestFinished,
}) => {
  await borrowSecrets(namespace, 's3', 's3-ca', 'backup-key');
  await kubectl('apply', '--namespace', namespace, '--filename', 'examples/production.yaml');
  const db = new Database(namespace, 'production');
  const howdah = (...args) => attempt(['-n', namespace, ...args]);
  const { primary } = await protectedBy(db);
  await asRole(db, 'owner', 'CREATE TABLE orders (id serial, item text)');
  await asRole(db, 'app', "INSERT INTO orders (item) VALUES ('saddle')");
  await eventually(async () =>
    expect(await asRole(db, 'report', 'SELECT item, pg_is_in_recovery() FROM orders')).toBe('saddle|t'),
  );
  await expect(asRole(db, 'app', 'DROP TABLE orders')).rejects.toThrow(/must be owner/);
  const onPrimary = (await publishedFor(db, 'report')).uri.replace('-ro.', '-rw.');
  await expect(db.psql(primary, 'DELETE FROM orders', onPrimary)).rejects.toThrow(/permission denied/);
  await db.backUp({ type: 'incremental' });
  expect((await howdah('drill', 'production', '--query', 'SELECT count(*) > 0 FROM orders')).stdout).toMatch(
    /^Succeeded/,
  );

  const { password } = await publishedFor(db, 'app');
  await db.psql(primary, `SELECT 'leaked ${password}'::int; `).catch(() => undefined);
  await db.psql(primary, "ALTER ROLE nobody PASSWORD 'typed-by-hand'").catch(() => undefined);
  const folder = mkdtempSync(`${tmpdir()}/report-`);
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const file = `${folder}/report.tar.gz`;
  expect(await howdah('report', 'production', '--file', file)).toMatchObject({ code: 0, stderr: '' });
  expect((await howdah('report', 'production', '--file', file)).stderr).toMatch(/already exists/);
  const names = await run('tar', ['--list', '--file', file]);
  for (const name of [
    'objects/PostgresCluster/production.yaml',
    'events.txt',
    `logs/${primary}-0/postgres.log`,
    'logs/operator.log',
    'timeline.yaml',
  ])
    expect(names).toContain(`/${name}`);
  const all = await run('tar', ['--extract', '--to-stdout', '--file', file]);
  for (const said of [/leaked <redacted>/, /Sync Standby/, /kind: transition/, /"cluster":"test-\w+\/production"/])
    expect(said.test(all), said).toBe(true);
  const secrets = await Promise.all(
    (await list('Secret', namespace)).map(({ metadata }) => secretTexts(namespace, metadata.name)),
  );
  const hidden = secrets
    .flatMap(Object.entries)
    .flatMap(([key, text]) =>
      /password|passphrase|SECRET|\.key$|^[0-9a-f]{16}$/.test(key) ? text.split('\n')[text.includes('\n') ? 1 : 0] : [],
    );
  expect(hidden.length).toBeGreaterThan(8);
  expect([...hidden, 'typed-by-hand'].filter((text) => all.includes(text))).toEqual([]);
});
