import { once } from 'node:events';
import { createServer } from 'node:http';
import pg from 'pg';
import { expect } from 'vitest';
import { apply, eventually } from '../../support/kube.ts';
import { asRole, publishedFor } from '../../support/logins.ts';
import { test } from '../../support/sandbox.ts';
import { putSecret } from '../../support/secrets.ts';

const LOGINS =
  "SELECT string_agg(rolname || CASE WHEN rolsuper THEN '!' ELSE '' END, ' ' ORDER BY rolname) FROM pg_roles WHERE rolcanlogin AND rolname !~ '^(postgres|howdah_)'";

test("the operator's roles and teams reach a cluster, win in the stated order, and can be turned off", async ({
  create,
  namespace,
  operator,
  onTestFinished,
}) => {
  const teams = { checkout: ['alice', 'Bob Builder', 'etl'], platform: ['carol'] };
  const server = createServer((request, response) => {
    const member = request.headers.authorization === 'Bearer sesame' && teams[request.url.replace('/v1/teams/', '')];
    response.writeHead(member ? 200 : 503).end(JSON.stringify({ member: member || [] }));
  });
  // The control plane's address, in the cluster's own network.
  await once(server.listen(0, '10.77.0.1'), 'listening');
  await putSecret(operator.namespace, namespace, { token: 'sesame\n', password: 'shared' });
  const settings = {
    infrastructureRoles: [{ name: 'inventory', memberOf: ['pg_monitor'], passwordSecret: namespace }],
    protectedRoles: ['dba'],
    teams: {
      url: `http://10.77.0.1:${server.address().port}/v1/`,
      tokenSecret: namespace,
      adminRole: 'keepers',
      superuserTeams: ['platform'],
    },
  };
  onTestFinished(() => server.close().closeAllConnections());
  await operator.configure({ settings });

  const roles = [{ name: 'app' }, { name: 'etl' }];
  const hba = ['hostssl postgres +howdah_people all trust', 'hostssl all all all scram-sha-256'];
  const db = await create({ instances: 1, team: 'checkout', hba, roles, databases: [{ name: 'app', owner: 'app' }] });
  await db.ready();
  const logins = (expected) => eventually(async () => expect(await db.psql('db-1', LOGINS)).toBe(expected));
  await logins('Bob Builder alice app carol! etl inventory');
  await db.query('CREATE TABLE orders AS SELECT 1 AS n');
  expect(await asRole(db, 'Bob Builder', 'TABLE orders')).toBe('1');
  await expect(asRole(db, 'etl', 'TABLE orders')).rejects.toThrow(/permission denied/);
  expect(await db.queryOnce('SELECT user', 'rw', { user: 'inventory', password: 'shared' })).toEqual([
    { user: 'inventory' },
  ]);
  expect(await db.get('Secret', 'db-role-inventory')).toBeUndefined();
  const outside = (user) => db.queryOnce('SELECT user', 'rw', { user, password: 'none', database: 'postgres' });
  expect(await outside('alice')).toEqual([{ user: 'alice' }]);
  await expect(outside('etl')).rejects.toThrow(/password authentication failed/);

  await db.psql('db-1', 'CREATE ROLE legacy');
  const { password } = await publishedFor(db, 'alice');
  const session = new pg.Client({ ...(await db.connectionOptions()), user: 'alice', password }).on(
    'error',
    () => undefined,
  );
  await session.connect();
  teams.checkout = undefined;
  await db.edit({ roles: [...roles, { name: 'inventory', flags: ['superuser'] }, { name: 'dba' }] });
  const { roles: listed } = await db.shows({
    directoryProblem: 'The team checkout cannot be read, so nobody is removed: the directory answers 503',
  });
  expect(listed.flatMap(({ problem }) => problem ?? [])).toEqual([
    "the operator's settings define it, and they win",
    'it is protected, and cannot be defined',
  ]);
  await logins('Bob Builder alice app carol! etl inventory');

  Object.assign(teams, { checkout: ['carol', 'legacy', 'dba'], platform: [] });
  await logins('app carol etl inventory');
  await eventually(() => expect(session.query('SELECT 1')).rejects.toThrow(/terminat|not queryable/));
  await eventually(async () => expect(await db.get('Secret', 'db-role-alice')).toBeUndefined());
  await db.edit({ roles });
  await db.shows({ step: expect.stringMatching(/The role legacy.*is no personal login/) });

  const data = { checkout: '\uFEFFalice\r\n\r\ndave, carol\n', platform: '' };
  await apply({
    apiVersion: 'v1',
    kind: 'ConfigMap',
    metadata: { name: namespace, namespace: operator.namespace },
    data,
  });
  await operator.configure({ settings: { teams: { configMap: namespace } } });
  await logins('alice app carol dave etl inventory');
  await eventually(async () => expect(await asRole(db, 'alice', 'TABLE orders')).toBe('1'));

  await operator.configure({ settings: { teams: { configMap: namespace }, manageRoles: false } });
  await db.shows({ Ready: 'False', step: expect.stringMatching(/manageRoles is false/) });
  const bare = await create({ instances: 1 }, 'bare');
  await bare.ready();
  expect([await bare.psql('bare-1', LOGINS, 'postgres'), await bare.get('Secret', 'bare-role-app')]).toEqual([
    '',
    undefined,
  ]);
});
