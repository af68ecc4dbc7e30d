import { mkdtempSync, readdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { afterAll, describe, expect } from 'vitest';
import { codeBlocksOf } from '../../support/docs.ts';
import { eventually, run } from '../../support/kube.ts';
import { sharing } from '../../support/sandbox.ts';
import { putSecret, secretTexts } from '../../support/secrets.ts';

const PAGE = codeBlocksOf('connecting');
const GOPATH = '/usr/share/gocode';
const folder = mkdtempSync(join(tmpdir(), 'howdah clients '));
const caPath = join(folder, 'ca.crt');
symlinkSync(resolve('node_modules'), join(folder, 'node_modules'));
afterAll(() => rmSync(folder, { recursive: true }));

const RUNNERS = {
  sh: ['main.sh', 'bash'],
  js: ['main.mjs', 'node'],
  python: ['main.py', process.env.HOWDAH_CLIENT_PYTHON],
  go: ['main.go', 'GO111MODULE=off', 'CGO_ENABLED=0', `GOPATH=${GOPATH}`, 'go', 'run'],
  java: ['Main.java', 'java', '--class-path', '/usr/share/java/postgresql.jar'],
};

const inTurn = sharing(async ({ create, namespace }) => {
  await putSecret(namespace, 'odd', { password: "p@ss/w:rd?&= +%é'#" });
  const role = (name, service) => ({ name, passwordSecret: 'odd', secret: { caPath, service } });
  return create({
    instances: 1,
    poolers: [{ name: 'pooler', instances: 1 }],
    roles: [role('web', 'rw'), role('pooled', 'pooler')],
    databases: [{ name: 'app', owner: 'web' }],
  });
});

function runRecipe(client, secret) {
  const [{ language, code }] = PAGE[client];
  const [file, ...command] = RUNNERS[language];
  const pgx = readdirSync(`${GOPATH}/src/github.com/jackc/pgx`).findLast((name) => /^v\d$/.test(name));
  writeFileSync(join(folder, file), code.replace('pgx/v5', `pgx/${pgx}`));
  return run('env', [`DATABASE_URL=${secret[client === 'JDBC' ? 'jdbc-uri' : 'uri']}`, ...command, join(folder, file)]);
}

const psql = (uri, ...variables) => run('env', [...variables, 'psql', uri, '-c', 'SELECT 1']);

describe.for(['psql', 'node-postgres', 'psycopg', 'SQLAlchemy', 'asyncpg', 'pgx', 'JDBC'])('%s', (client) => {
  inTurn(
    'connects by the Secret, directly and through a pooler, and verifies the server',
    async ({ db, namespace }) => {
      for (const role of ['web', 'pooled']) {
        const secret = await secretTexts(namespace, `${db.name}-role-${role}`);
        writeFileSync(caPath, secret['ca.crt']);
        await eventually(() => psql(secret.uri));
        expect(await runRecipe(client, secret)).toBe(role);
      }
      const other = ['req', '-x509', '-newkey', 'ed25519', '-nodes', '-subj', '/CN=other', '-keyout', '/dev/null'];
      await run('openssl', [...other, '-out', caPath]);
      const refusal = await runRecipe(client, await secretTexts(namespace, 'db-role-web')).catch(
        ({ message }) => message,
      );
      expect(refusal).toMatch(/certificate|certification path/i);
    },
  );
});

inTurn('a pooler takes and refuses the start-up parameters that the page says', async ({ db, namespace }) => {
  const { uri, 'ca.crt': ca } = await secretTexts(namespace, `${db.name}-role-pooled`);
  writeFileSync(caPath, ca);
  const taken =
    'application_name=a client_encoding=UTF8 DateStyle=ISO IntervalStyle=postgres TimeZone=UTC standard_conforming_strings=on extra_float_digits=3';
  await eventually(() => psql(uri, `PGOPTIONS=${taken.replace(/^| /g, ' -c ')}`), 60);
  for (const refused of ['search_path=public', 'statement_timeout=5s'])
    await expect(psql(uri, `PGOPTIONS=-c ${refused}`)).rejects.toThrow(/unsupported startup parameter/);
});
