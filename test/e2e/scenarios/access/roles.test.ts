import fc from 'fast-check';
import pg from 'pg';
import { describe, expect } from 'vitest';
import { SEED } from '../../../support/world.ts';
import { eventually, kubectl } from '../../support/kube.ts';
import { asRole, publishedFor } from '../../support/logins.ts';
import { test } from '../../support/sandbox.ts';
import { putSecret } from '../../support/secrets.ts';

const AWKWARD = [
  "'",
  '"',
  '\\',
  ' ',
  '\t',
  '$$',
  ';',
  '--',
  '/*',
  ':x',
  ":'x'",
  '\\gexec',
  '%',
  '=',
  ',',
  '#',
  '@',
  '/',
  '?',
  '[',
  'é',
  'Ⅸ',
  '😀',
  'A',
  'z',
];
const textOf = (...more) => fc.string({ unit: fc.constantFrom(...AWKWARD, ...more), minLength: 1, maxLength: 8 });
const hex = (text) => Buffer.from(text).toString('hex');
const inHex = (expression) => `encode(convert_to(${expression}, 'UTF8'), 'hex')`;

describe('roles', () => {
  test('take any text as a name, a password or a setting, and then are left alone', async ({ create, namespace }) => {
    const sample = fc.sample(fc.record({ name: textOf('\n'), password: textOf('\n'), setting: textOf() }), {
      ...SEED,
      numRuns: 12,
    });
    const cases = sample.map((each, index) => ({
      ...each,
      name: `${each.name}${index}`,
      password: `${each.password}.`,
      secret: `password-${index}`,
    }));
    for (const { secret, password } of cases) await putSecret(namespace, secret, { password });
    const db = await create({
      instances: 1,
      parameters: { log_statement: 'all', 'test.text': cases[0].setting },
      roles: cases.map(({ name, secret, setting }, index) => ({
        name,
        passwordSecret: secret,
        parameters: { 'test.own': setting },
        memberOf: cases.slice(index + 1, index + 2).map((next) => next.name),
      })),
      databases: cases.map(({ name }) => ({ name, owner: name, extensions: [{ name: 'uuid-ossp' }] })),
    });
    await db.ready();
    const columns = ['user', 'current_database()', "current_setting('test.own')", "current_setting('test.text')"].map(
      inHex,
    );
    for (const { name, password, setting } of cases) {
      const expected = [name, name, setting, cases[0].setting].map(hex).join('|');
      await eventually(
        async () =>
          expect(await asRole(db, name, `SELECT ${columns.join(', ')} WHERE uuid_nil() IS NOT NULL`)).toBe(expected),
        30,
      );
      expect((await publishedFor(db, name)).password).toBe(password);
    }
    expect(await kubectl('-n', namespace, 'logs', 'db-1-0')).not.toContain('SCRAM-SHA-256$');

    const versions =
      'SELECT ARRAY(SELECT xmin::text FROM pg_authid UNION ALL SELECT xmin::text FROM pg_db_role_setting UNION ALL SELECT xmin::text FROM pg_auth_members ORDER BY 1)';
    const before = await db.psql('db-1', versions, 'postgres');
    await db.change({ inheritedMetadata: { labels: { again: 'yes' } } });
    expect(await db.psql('db-1', versions, 'postgres')).toBe(before);
  });

  test('keep the default beside declared ones, and rotate without ending a session', async ({
    create,
    onTestFinished,
  }) => {
    const db = await create({ instances: 1 });
    await db.ready();
    await db.change({ roles: [{ name: 'etl' }] });
    await db.query('SELECT 1');
    const { password } = await publishedFor(db, 'etl');
    await db.change({ roles: [{ name: 'etl', secret: { name: 'renamed' } }] });
    expect([(await publishedFor(db, 'etl')).password, await db.get('Secret', 'db-role-etl')]).toEqual([
      password,
      undefined,
    ]);
    const login = { user: 'etl', password };
    const session = new pg.Client({ ...(await db.connectionOptions()), ...login }).on('error', () => undefined);
    await session.connect();
    onTestFinished(() => session.end());

    await db.edit({ roles: [{ name: 'etl', rotateEvery: '20s' }] });
    await eventually(() =>
      expect(db.queryOnce('SELECT 1', 'rw', login)).rejects.toThrow(/password authentication failed/),
    );
    await eventually(async () => expect(await asRole(db, 'etl', 'SELECT user')).toBe('etl'));
    expect((await session.query('SELECT user')).rows).toEqual([{ user: 'etl' }]);
    expect((await db.status()).roles.map(({ name }) => name)).toEqual(['etl', 'app']);
  });
});
