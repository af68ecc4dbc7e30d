import { readFile, rm, writeFile } from 'node:fs/promises';
import pg from 'pg';
import { describe, expect } from 'vitest';
import { Database } from '../../support/database.ts';
import { ADDRESSES, onHost } from '../../support/hosted.ts';
import { eventually, remove, run } from '../../support/kube.ts';
import { leaveOnHost, OLD_HOST } from '../../support/old-host.ts';
import { commit, ROWS, rowsOf } from '../../support/rows.ts';
import { test } from '../../support/sandbox.ts';
import { borrowSecrets, putSecret, secretTexts } from '../../support/secrets.ts';

const fails = (db, message) => db.shows({ state: 'Failed', step: expect.stringMatching(message) });

describe('moving in', () => {
  test('over SSH refuses an unknown host, a running server and another version, and warns of collations', async ({
    create,
    namespace,
  }) => {
    const db = await create({ instances: 1 });
    await db.ready();
    await commit(db, 'moved');
    await db.query('CREATE TABLE bulk AS SELECT n, md5(n::text) FROM generate_series(1, 400000) n');
    await db.psql(
      'db-1',
      "CREATE DATABASE sorted TEMPLATE template0 LOCALE 'en_US.UTF-8'; UPDATE pg_database SET datcollversion = '2.17' WHERE datname = 'sorted'",
    );
    const digest = "SELECT md5(string_agg(md5, '' ORDER BY n)) FROM bulk";
    const expected = await db.query(digest);
    const { there, here } = await leaveOnHost(db, 'db-1', 'pgdata');
    await db.delete();

    const copy = new Database(namespace, 'copy');
    const login = await secretTexts('default', 'old-host-password');
    const tryWith = async (name, secret, path = there) => {
      await putSecret(namespace, name, { ...login, ...secret });
      await copy.apply({ source: { ssh: { host: OLD_HOST, credentialsSecret: name, path } } });
    };
    await tryWith('unknown', { knownHosts: '' });
    await fails(copy, /shows the host key SHA256:\S+, and knownHosts has none/);
    await tryWith('changed', { knownHosts: `${OLD_HOST} ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAI${'A'.repeat(43)}` });
    await fails(copy, /not the one that knownHosts trusts/);
    await tryWith('wrong', { password: 'wrong' });
    await fails(copy, /refuses the login of postgres/);
    await tryWith('nowhere', {}, '/srv/nowhere');
    await fails(copy, /PG_VERSION: No such file/);
    await tryWith('older', {}, '/srv/old');
    await fails(copy, /is of PostgreSQL 14, but spec.version is 17/);

    await writeFile(`${here}/postmaster.pid`, '1\n');
    await writeFile(`${here}.hosts`, `${login.knownHosts}\n`);
    await run('ssh-keygen', ['-H', '-f', `${here}.hosts`]);
    await tryWith('hashed', { knownHosts: (await readFile(`${here}.hosts`, 'utf8')).replace('\n', '\r\n') });
    await fails(copy, /its server is running/);
    await rm(`${here}/postmaster.pid`);
    await copy.ready();
    expect([await rowsOf(copy), await copy.query(digest)]).toEqual(['moved', expected]);
    expect(await copy.psql('copy-2', 'SHOW data_checksums')).toBe('on');
    await copy.warned(/The database sorted was sorted by collation version 2.17.*REINDEX/);
  });

  test('over SSH uses sudo for files that the login cannot read, and goes on where a lost pod left off', async ({
    sandbox,
    create,
    namespace,
    onTestFinished,
  }) => {
    const db = await create({ instances: 1 });
    await db.ready();
    await commit(db, 'moved');
    const { here } = await leaveOnHost(db, 'db-1', 'pgdata');
    await Promise.all([db.delete(), sandbox.useHosts()]);
    const path = `/srv/${namespace}`;
    onTestFinished(() => onHost('d', `rm -rf ${path} ${path}.reads /usr/local/bin/tar`));
    await run('tar', ['--create', `--file=${here}.tar`, `--directory=${here}`, '.']);
    await onHost(
      'd',
      `mkdir ${path} && tar -x -C ${path} && chown -R root ${path} && chmod 700 ${path}`,
      await readFile(`${here}.tar`),
    );
    // This tar notes the first file of each piece, and holds the second piece back.
    const tar = `#!/bin/bash
      [[ $PWD == ${path} ]] || exec /usr/bin/tar "$@"
      tee >(head -zn 1 | tr '\\0' '\\n' >>${path}.reads; cat >/dev/null) | /usr/bin/tar "$@"
      (($(wc -l <${path}.reads) != 2)) || sleep 10`;
    await onHost('d', 'install --mode 755 /dev/stdin /usr/local/bin/tar', tar);
    const reads = async () => (await onHost('d', `cat ${path}.reads`)).split('\n');

    const { privateKey, knownHosts } = await secretTexts('default', 'hosts');
    await putSecret(namespace, 'deploy', { username: 'deploy', privateKey, knownHosts });
    const copy = await create(
      { instances: 1, source: { ssh: { host: ADDRESSES.d, credentialsSecret: 'deploy', path } } },
      'copy',
    );
    await eventually(async () => expect((await reads()).length).toBeGreaterThan(1));
    await remove('Pod', namespace, 'copy-1-0', { gracePeriodSeconds: 1 });
    await copy.ready();
    expect(await rowsOf(copy)).toBe('moved');
    const [first, ...later] = await reads();
    expect(later).not.toContain(first);
  });

  test('by dump takes the databases and roles of an older server', async ({ create, namespace }) => {
    const { uri } = await secretTexts('default', 'old-database');
    const name = namespace.replace('-', '_');
    const onOld = async (database, ...statements) => {
      const client = new pg.Client({ connectionString: uri.replace(/postgres$/, database) });
      await client.connect();
      for (const statement of statements) await client.query(statement);
      await client.end();
    };
    await onOld('postgres', `CREATE ROLE ${name} LOGIN PASSWORD 'old secret'`, `CREATE DATABASE ${name} OWNER ${name}`);
    await onOld(name, `SET ROLE ${name}`, "CREATE TABLE rows AS SELECT 1 AS n, 'née' AS name");

    await putSecret(namespace, 'wrong', {
      host: OLD_HOST,
      username: 'postgres',
      password: 'wrong',
      sslmode: 'disable',
    });
    await borrowSecrets(namespace, 'old-database');
    const db = await create({
      instances: 1,
      roles: [{ name: 'app' }],
      source: { import: { connectionSecret: 'wrong' } },
    });
    await fails(db, /password authentication failed/);
    await putSecret(namespace, 'unescaped', { uri: `postgresql://postgres:p@ssw0rd@${OLD_HOST}/postgres` });
    await db.edit({ source: { import: { connectionSecret: 'unescaped' } } });
    expect((await fails(db, /percent-encode the password/)).step).not.toContain('ssw0rd');
    await db.edit({ source: { import: { connectionSecret: 'old-database' } } });
    await fails(db, /does not support SSL.*set sslmode to disable/);
    await putSecret(namespace, 'plain', { uri: `${uri}?sslmode=disable` });
    await db.edit({ source: { import: { connectionSecret: 'plain', databases: ['absent'] } } });
    await fails(db, /There is no database absent/);
    await db.edit({ source: { import: { databases: [name] } } });
    await db.ready();
    await db.query('SELECT 1');
    expect(await db.queryOnce(ROWS, 'rw', { user: name, password: 'old secret', database: name })).toEqual([
      { names: 'née' },
    ]);
    const superuser = { user: 'postgres', password: new URL(uri).password };
    await expect(db.queryOnce('SELECT 1', 'rw', superuser)).rejects.toThrow(/password authentication failed/);
  });
});
