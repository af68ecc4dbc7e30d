import { expect } from 'vitest';
import { planAndApply } from '../support/howdah.ts';
import { eventually } from '../support/kube.ts';
import { asRole, publishedFor } from '../support/logins.ts';
import { test } from '../support/sandbox.ts';
import { putSecret } from '../support/secrets.ts';

test('roles and databases are made as declared, mended, and dropped only when that is asked and safe', async ({
  create,
  namespace,
}) => {
  const roles = [
    {
      name: 'shop',
      flags: ['CREATEDB'],
      memberOf: ['readers'],
      parameters: { search_path: '"$user", "a,b", public', TimeZone: 'Asia/Tokyo' },
    },
    { name: 'readers', flags: ['nologin'] },
    {
      name: 'report',
      passwordSecret: 'mine',
      secret: { name: 'report-login', database: 'postgres', service: 'extra' },
    },
    { name: 'typo', flags: ['createdbb'] },
    { name: 'postgres', flags: ['nologin'] },
    { name: 'sly', memberOf: ['howdah_replication'] },
  ];
  const extensions = [{ name: 'vector' }, { name: 'pgaudit' }, { name: 'pg_stat_statements' }];
  const databases = [
    { name: 'shop', owner: 'shop', extensions },
    { name: 'orphan', owner: 'nobody' },
    { name: 'other', extensions: [{ name: 'absent' }] },
  ];
  const services = [{ name: 'extra', spec: { ports: [{ port: 6000 }] } }];
  const db = await create({ instances: 1, roles, databases, services });
  const sql = (statement) => db.psql('db-1', statement, 'postgres');
  const problems = async () => {
    const status = await db.status();
    return Object.fromEntries(
      [...status.roles, ...status.databases].flatMap(({ name, problem }) => (problem ? [[name, problem]] : [])),
    );
  };
  await db.shows({
    state: 'Running',
    Available: 'True',
    Ready: 'False',
    step: expect.stringMatching(/The role report.*5 more/),
  });
  expect(await problems()).toEqual({
    report: 'the Secret mine does not exist',
    typo: 'there is no flag "createdbb"',
    postgres: 'it is protected, and cannot be defined',
    sly: 'howdah_replication is protected, and takes no members',
    orphan: 'role "nobody" does not exist',
    other: 'extension "absent" is not available',
  });
  const facts = `SELECT current_database(), current_setting('search_path'), current_setting('TimeZone'), rolcreatedb, rolsuper,
    ARRAY(SELECT roleid::regrole FROM pg_auth_members WHERE member = r.oid), '[3,4]'::vector <-> '[0,0]', (SELECT count(*) > 0 FROM pg_stat_statements)
    FROM pg_roles r WHERE rolname = user`;
  const declared = 'shop|"$user", "a,b", public|Asia/Tokyo|t|f|{readers}|5|t';
  await eventually(async () => expect(await asRole(db, 'shop', facts)).toBe(declared));
  expect(await sql("SELECT to_regrole('app') IS NULL")).toBe('t');

  await sql(`ALTER ROLE shop SUPERUSER NOCREATEDB PASSWORD 'drifted'; REVOKE readers FROM shop; GRANT pg_monitor TO shop;
    ALTER ROLE shop SET TimeZone = 'UTC'; ALTER ROLE shop SET work_mem = '1GB'; ALTER DATABASE shop OWNER TO postgres`);
  await db.psql('db-1', 'DROP EXTENSION vector', 'shop');
  await putSecret(namespace, 'mine', { password: 'my own\n' });
  await eventually(async () => expect(await asRole(db, 'shop', facts)).toBe(declared));
  expect(
    await asRole(
      db,
      'shop',
      "SELECT current_setting('work_mem'), datdba::regrole FROM pg_database WHERE datname = 'shop'",
    ),
  ).toBe('4MB|shop');
  await eventually(async () =>
    expect(await asRole(db, 'report', 'SELECT user, current_database()')).toBe('report|postgres'),
  );
  expect(await publishedFor(db, 'report')).toMatchObject({
    password: 'my own',
    host: `db-extra.${namespace}.svc`,
    port: '6000',
  });

  const gone = (name) => ({ name, ensure: 'absent' });
  await db.apply({
    instances: 1,
    services,
    roles: [gone('shop'), gone('report')],
    databases: [{ name: 'other' }],
  });
  await eventually(async () =>
    expect(await problems()).toEqual({ shop: expect.stringMatching(/cannot be dropped.*privileges in shop/) }),
  );
  expect([await db.get('Secret', 'report-login'), await db.get('Secret', 'db-role-shop')].map(Boolean)).toEqual([
    false,
    true,
  ]);
  expect(await planAndApply(db, { databases: [{ name: 'other' }, gone('shop')] })).toEqual([]);
  expect(await sql("SELECT rolname FROM pg_roles WHERE rolname IN ('shop', 'report', 'readers')")).toBe('readers');
  expect(await sql('SHOW shared_preload_libraries')).toBe('pg_stat_statements,pgaudit');
  expect(
    await sql("CREATE EXTENSION pg_stat_statements; SELECT count(*) FROM pg_stat_statements WHERE query ~ 'SCRAM-SHA'"),
  ).toBe('0');
});
