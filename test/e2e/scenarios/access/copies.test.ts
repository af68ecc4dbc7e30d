import pg from 'pg';
import { expect } from 'vitest';
import { ONE_ATTEMPT } from '../../support/database.ts';
import { planAndApply } from '../../support/howdah.ts';
import { eventually, get, kubectl, sleep } from '../../support/kube.ts';
import { Sandbox, test } from '../../support/sandbox.ts';
import { putSecret, secretTexts } from '../../support/secrets.ts';

async function otherNamespace(onTestFinished) {
  const other = await Sandbox.open();
  onTestFinished(() => other.close());
  const accept = (from) =>
    kubectl('annotate', '--overwrite', 'namespace', other.namespace, `howdah.dev/accept-secrets-from=${from}`);
  return { name: other.namespace, accept };
}

/** With nothing but what the Secret has. */
async function queryWith({ host, port, dbname, username, PASSWORD, 'ca.crt': ca }, sql) {
  const client = new pg.Client({
    host,
    port,
    database: dbname,
    user: username,
    password: PASSWORD,
    ssl: { ca },
    ...ONE_ATTEMPT,
  });
  await client.on('error', () => undefined).connect();
  return client
    .query(sql)
    .then((results) => [results].flat().at(-1).rows)
    .finally(() => client.end());
}

test("a Secret is copied while both sides agree, and never over one that is somebody else's", async ({
  create,
  createRedis,
  namespace,
  onTestFinished,
}) => {
  const other = await otherNamespace(onTestFinished);
  const secret = { namespaces: [other.name], keys: { password: 'PASSWORD' } };
  await putSecret(other.name, 'db-role-taken', { mine: 'yes' });
  const db = await create({
    instances: 1,
    roles: [
      { name: 'app', secret },
      { name: 'taken', secret },
    ],
    databases: [{ name: 'app', owner: 'app' }],
  });
  const group = await createRedis({ instances: 1, sentinels: { instances: 1 }, users: [{ name: 'app', secret }] });
  const copies = () =>
    Promise.all(['db-role-app', 'cache-user-app'].map(async (name) => !!(await get('Secret', other.name, name))));
  const refused = { Available: 'True', Stalled: 'True', step: expect.stringMatching(/has not agreed: its annotation/) };
  await Promise.all([db.shows(refused), group.shows(refused)]);
  expect(await copies()).toEqual([false, false]);

  await other.accept(`elsewhere, ${namespace}`);
  await db.shows({ step: expect.stringMatching(/db-role-taken is not copied.*is not this cluster's/) });
  await group.ready();
  const first = await secretTexts(other.name, 'db-role-app');
  expect(await queryWith(first, 'SELECT user')).toEqual([{ user: 'app' }]);
  expect(first['jdbc-uri']).toBe(
    `jdbc:postgresql://db-rw.${namespace}.svc:5432/app?sslmode=require&user=app&password=${first.PASSWORD}`,
  );
  const { host, username, PASSWORD } = await secretTexts(other.name, 'cache-user-app');
  expect(
    await group.cli(
      'cache-redis-1',
      '-h',
      host,
      '--user',
      username,
      '--pass',
      PASSWORD,
      '--no-auth-warning',
      'SET',
      'k',
      1,
    ),
  ).toBe('OK');

  const renamed = { ...secret, keys: { uri: 'DATABASE_URL' } };
  expect(await planAndApply(db, { roles: [{ name: 'app', secret: renamed }, { name: 'taken' }] })).toEqual([]);
  const { uri, PASSWORD: password, ...rest } = first;
  expect(await secretTexts(other.name, 'db-role-app')).toEqual({ ...rest, password, DATABASE_URL: uri });
  expect(await secretTexts(other.name, 'db-role-taken')).toEqual({ mine: 'yes' });

  await group.delete();
  expect(await copies()).toEqual([true, false]);
  await other.accept('elsewhere');
  await db.shows(refused);
  expect(await copies()).toEqual([false, false]);
});

test('applications in another namespace write through rotations and a switchover with no error', async ({
  create,
  namespace,
  onTestFinished,
}) => {
  const other = await otherNamespace(onTestFinished);
  await other.accept(namespace);
  const secret = { namespaces: [other.name], keys: { password: 'PASSWORD' }, service: 'pooler' };
  const role = { name: 'app', secret, parameters: { TimeZone: 'Asia/Tokyo' } };
  const db = await create({
    poolers: [{ name: 'pooler', instances: 1 }],
    roles: [role],
    databases: [{ name: 'app', owner: 'app' }],
  });
  await db.ready();
  const read = () => secretTexts(other.name, 'db-role-app');
  const direct = (login) => ({ ...login, host: `db-rw.${namespace}.svc` });
  const first = await read();
  await eventually(() => queryWith(first, 'CREATE TABLE IF NOT EXISTS ledger (login text DEFAULT session_user)'), 60);

  const [errors, stop] = [[], new AbortController()];
  onTestFinished(() => stop.abort());
  /** As the kubelet would, it has the Secret a moment late. */
  const write = async (route, signal) => {
    for (let round = 0; round < 2000 && !signal.aborted; round++) {
      const login = await read();
      await sleep(300);
      await queryWith(route(login), 'INSERT INTO ledger DEFAULT VALUES').catch((error) => errors.push(error.message));
    }
  };
  const stopDirect = new AbortController();
  const writers = [
    write((login) => login, stop.signal),
    write(direct, AbortSignal.any([stop.signal, stopDirect.signal])),
  ];
  const rotatesTo = (username) => eventually(async () => expect(await read()).toMatchObject({ username }));

  await db.edit({ roles: [{ ...role, rotateEvery: '100s', overlap: '90s' }] });
  await rotatesTo('app_alt');
  // No rotation follows until the test asks for one.
  await db.edit({ roles: [{ ...role, rotateEvery: '1d', overlap: '90s' }] });
  for (const login of [first, direct(first)]) expect(await queryWith(login, 'SELECT 1 AS n')).toEqual([{ n: 1 }]);
  const second = await read();
  const made = `CREATE TABLE later (); SELECT tableowner, current_setting('TimeZone') AS zone FROM pg_tables WHERE tablename = 'later'`;
  expect(await queryWith(second, made)).toEqual([{ tableowner: 'app', zone: 'Asia/Tokyo' }]);
  stopDirect.abort();
  await writers[1];
  expect(await db.operate({ type: 'Switchover' })).toMatch(/^Succeeded/);
  for (const login of [first, direct(first)])
    await eventually(() => expect(queryWith(login, 'SELECT 1')).rejects.toThrow(/authentication failed/));

  await db.edit({ roles: [{ ...role, rotateEvery: '91s', overlap: '90s' }] });
  await rotatesTo('app');
  await eventually(async () =>
    expect(await queryWith(second, 'SELECT login FROM ledger ORDER BY ctid DESC LIMIT 1')).toEqual([{ login: 'app' }]),
  );
  stop.abort();
  await writers[0];
  expect(errors).toEqual([]);
  expect(await queryWith(second, 'SELECT count(DISTINCT login)::int FROM ledger')).toEqual([{ count: 2 }]);

  await db.change({ roles: [role] });
  await expect(queryWith(direct(second), 'SELECT 1')).rejects.toThrow(/authentication failed/);
});
