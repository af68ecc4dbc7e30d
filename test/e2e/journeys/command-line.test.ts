import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { parse } from 'yaml';
import { Database, manifestOf, SMALL, withEnv } from '../support/database.ts';
import { attempt } from '../support/howdah.ts';
import { kubectl, run } from '../support/kube.ts';
import { test } from '../support/sandbox.ts';

test('howdah plans, shows, operates, pauses and connects, with true exit codes', async ({ namespace, create }) => {
  const howdah = (...args) => attempt(['-n', namespace, ...args]);
  const plan = (spec) =>
    attempt(['plan', '-f', '-'], { input: JSON.stringify(manifestOf('db', namespace, { ...SMALL, ...spec })) });
  expect((await attempt(['--version'])).stdout).toBe(`${JSON.parse(readFileSync('package.json', 'utf8')).version}\n`);
  expect(await plan({})).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('Create db-1, db-2, with a new, empty database'),
  });
  expect(await new Database(namespace, 'db').resource()).toBeUndefined();

  const db = await create({ port: 6000 });
  const { primary, replica } = await db.pair();
  expect((await howdah('status', 'db')).stdout).toMatch(
    new RegExp(`is Running: Serving from ${primary}[^]*${replica} +replica +yes[^]*Redundant +yes`),
  );
  expect(JSON.parse(await kubectl('howdah', 'status', '-n', namespace, '-o', 'json')).items).toMatchObject([
    { status: { primary } },
  ]);
  expect(await howdah('status', 'other')).toMatchObject({
    code: 1,
    stderr: `howdah: there is no cluster other in the namespace ${namespace}\n`,
  });

  const folder = mkdtempSync(join(tmpdir(), 'howdah-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const { context } = parse(readFileSync(process.env.KUBECONFIG, 'utf8')).contexts[0];
  writeFileSync(
    join(folder, 'extra'),
    JSON.stringify({
      apiVersion: 'v1',
      kind: 'Config',
      contexts: [{ name: 'mine', context: { ...context, namespace } }],
    }),
  );
  const env = {
    KUBECONFIG: [join(folder, 'missing'), join(folder, 'extra'), process.env.KUBECONFIG, process.env.KUBECONFIG].join(
      ':',
    ),
  };
  expect(await attempt(['status', 'db', '--context', 'mine'], { env })).toMatchObject({ code: 0 });
  expect(await attempt(['status', '--context', 'nowhere'])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('no context nowhere'),
  });

  const { generation } = (await db.resource()).metadata;
  expect((await plan({ port: 6000 })).stdout).toContain('Nothing would be');
  // The port is left out, so it goes back to its default.
  expect((await plan(withEnv('x'))).stdout).toMatch(
    new RegExp(`must use port 5432[^]*Restart ${replica}[^]*Switch over from ${primary}[^]*Clients will notice`),
  );
  expect(await plan({ parameters: { work_mem: 'lots' } })).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/Refused: .*work_mem/),
  });
  expect(await plan({ version: 16 })).toMatchObject({ code: 1, stderr: expect.stringMatching(/cannot be lower/) });
  const operation = { ...manifestOf('op', namespace, { cluster: 'db', type: 'Restart' }), kind: 'PostgresOperation' };
  const elsewhere = [
    { apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'not-yet' } },
    manifestOf('new', 'not-yet', SMALL),
    operation,
  ];
  const together = await attempt(['plan', '-f', '-'], {
    input: elsewhere.map((each) => JSON.stringify(each)).join('\n'),
  });
  expect(together).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/Create new-1, new-2[^]*Run the operation op: Restart/),
  });
  expect((await db.resource()).metadata.generation).toBe(generation);

  expect((await howdah('psql', 'db', '-Atc', 'SELECT current_database(), pg_is_in_recovery()')).stdout).toBe('app|f\n');
  expect(
    (
      await attempt(['psql', 'db', '-n', namespace, '--instance', `${replica}-0`, '--', '-At'], {
        input: 'SELECT pg_is_in_recovery()',
      })
    ).stdout,
  ).toBe('t\n');
  const dump = `CREATE TABLE lines (line text); COPY lines FROM STDIN;\n${`${'x'.repeat(999)}\n`.repeat(10_000)}\\.\nSELECT count(*) FROM lines`;
  expect((await attempt(['psql', 'db', '-n', namespace, '--', '-Atq'], { input: dump })).stdout).toBe('10000\n');
  expect(await howdah('psql', 'db', '--', '-c', 'SELEKT')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('syntax error'),
  });

  expect((await howdah('activity', 'db')).stdout).toMatch(/^Connections to db-\d: \d+ of 93[^]*db-2 +\d+% of \d+Mi/);

  expect(await howdah('switchover', 'db', 'db-9')).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/^Failed.*no instance db-9/),
  });
  expect(await howdah('switchover', 'db')).toMatchObject({
    code: 0,
    stdout: `Succeeded: ${replica} is the primary\n`,
    stderr: expect.stringMatching(/\d+s {2}\w/),
  });

  // What can lose data asks first. `script` gives it a terminal.
  const answering = (answer, ...args) =>
    run('script', ['-qec', `howdah -n ${namespace} ${args.join(' ')}`, '/dev/null'], `${answer}\n`);
  const operations = () => kubectl('-n', namespace, 'get', 'pgo', '-o', 'name');
  const before = await operations();
  expect(await howdah('failover', 'db', primary)).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/are lost.*--yes/),
  });
  await expect(answering('yes', 'rebuild', 'db', primary)).rejects.toThrow(/nothing was done/);
  expect(await operations()).toBe(before);
  expect(await howdah('failover', 'db', primary, '--yes')).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('still the primary'),
  });
  expect(await answering('db', 'rebuild', 'db', primary)).toContain(`Succeeded: Rebuilt ${primary}`);

  expect(await howdah('pause', 'db', '--until', '2030-01-01 12:00')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('with a zone'),
  });
  expect((await howdah('pause', 'db', '--mode', 'maintenance', '--for', '1h')).stdout).toMatch(
    /^Paused for maintenance, with failover off until 2/,
  );
  expect(await howdah('restart', 'db', primary, '--timeout', '2s')).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/gave up waiting/),
  });
  await kubectl('-n', namespace, 'delete', 'pgo', '--all');
  const pods = await db.incarnations();
  expect(await howdah('resume', 'db')).toMatchObject({ code: 0 });
  await db.psql(primary, "DO $$BEGIN RAISE WARNING 'before the restart'; END$$");
  expect(JSON.parse((await howdah('restart', 'db', `${primary}-0`, '-o', 'json')).stdout).status.phase).toBe(
    'Succeeded',
  );
  expect((await db.incarnations())[primary]).not.toEqual(pods[primary]);
  expect((await howdah('logs', 'db')).stdout).toMatch(new RegExp(`^${primary}  .*WARNING:  before the restart$`, 'm'));
});
