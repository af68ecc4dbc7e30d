import { spawn } from 'node:child_process';
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, resolve } from 'node:path';
import { afterAll, beforeAll, expect } from 'vitest';
import { eventually, kubectl, list, patch, run } from '../../support/kube.ts';
import { SHARD, SYSTEM, systemOperator } from '../../support/operator.ts';
import { RedisGroup } from '../../support/redis.ts';
import { commit, rowsOf } from '../../support/rows.ts';
import { test } from '../../support/sandbox.ts';

const NODES = { 20: process.env.HOWDAH_RELEASE_TOOLS, 24: dirname(process.env.HOWDAH_IMAGE_NODE) };
const home = mkdtempSync(`${tmpdir()}/howdah-`);
const released = (part) => resolve('dist/release', part, readdirSync(`dist/release/${part}`)[0]);
const helm = (...args) => run('helm', ['--namespace', SYSTEM, ...args]);

beforeAll(async () => {
  writeFileSync(`${home}/values.json`, await helm('get', 'values', 'howdah', '--output', 'json'));
  await run('scripts/package', ['--values', `${home}/values.json`]);
});
afterAll(() => rmSync(home, { recursive: true }));

/** Installs as a user would, on the machine's own network, and gives the command. */
async function install(name, bin, source) {
  const outside = [
    '--target',
    process.env.HOWDAH_LOCAL_OUTSIDE,
    '--net',
    '--mount',
    'env',
    `PATH=${bin}:${process.env.PATH}`,
  ];
  await run('nsenter', [
    ...outside,
    'npm',
    'install',
    '--prefer-offline',
    '--no-audit',
    '--prefix',
    `${home}/${name}`,
    source,
  ]);
  return `${home}/${name}/node_modules/.bin/howdah`;
}

// Its operators are its own, so the next test may remove the installed one meanwhile.
test.concurrent('the tarball and a git URL give operators on Node 20 and 24, which share a fleet by label', async ({
  create,
  createOn,
  namespace,
  onTestFinished,
}) => {
  // A git URL is built where it is installed. The operator's image shows that Node 24 can build it too.
  const [git, tarball] = await Promise.all([
    install('git', NODES[20], `git+file://${resolve('.')}`),
    install('tarball', NODES[24], released('npm')),
  ]);
  const shards = [];
  for (const [version, bin] of Object.entries(NODES)) {
    for (const [how, howdah] of Object.entries({ tarball, git })) {
      const [name, PATH] = [`${how}${version}`, `${bin}:${process.env.PATH}`];
      expect(await run(`${bin}/node`, ['--version'])).toMatch(`v${version}.`);
      const [lease, port] = [`${namespace}-${name}`, 18_100 + shards.length];
      await kubectl('create', 'namespace', lease);
      const settings = JSON.stringify({
        clusterLabels: { [SHARD]: name },
        defaultImage: process.env.HOWDAH_POSTGRES_IMAGE,
        redisImage: process.env.HOWDAH_REDIS_IMAGE,
      });
      const args = [
        'operator',
        '--settings',
        settings,
        '--lease-namespace',
        lease,
        `--port=${port}`,
        `--debug-port=${port + 10}`,
      ];
      const operator = spawn(howdah, args, {
        cwd: home,
        env: { PATH, KUBECONFIG: process.env.KUBECONFIG },
        stdio: 'ignore',
      });
      onTestFinished(() => operator.kill() && kubectl('delete', 'namespace', lease, '--wait=false'));
      shards.push({
        name,
        page: `http://127.0.0.1:${port + 10}`,
        db: await create({ instances: 1 }, name, { labels: { [SHARD]: name } }),
      });
    }
  }
  const eachRuns = (expected) =>
    eventually(async () => {
      const texts = await Promise.all(shards.map(async ({ page }) => (await fetch(`${page}/api/clusters`)).text()));
      expect(
        texts.map((text) => shards.map(({ name }) => name).filter((name) => text.includes(`"name":"${name}"`))),
      ).toEqual(expected);
    });
  for (const { db, page } of shards) {
    await db.ready();
    await commit(db, 'row');
    expect(await (await fetch(page)).text()).toContain('app.js');
  }
  await eachRuns(shards.map(({ name }) => [name]));

  for (const name of ['tarball20', 'git24']) {
    const labels = { [SHARD]: name };
    const group = await Object.assign(new RedisGroup(namespace, `cache-${name}`), { labels }).apply({});
    const hosted = await createOn('hosts', 0, {}, `hosted-${name}`, { labels });
    const [{ primary }] = await Promise.all([group.ready(), hosted.ready()]);
    await commit(hosted, 'row');
    expect(await rowsOf(hosted)).toBe('row');
    expect(await group.cli(primary, 'SET', 'key', 'value')).toBe('OK');
    await Promise.all([group.delete(), hosted.delete()]);
  }

  const [{ db }, second, ...rest] = shards;
  const before = await db.incarnations();
  await patch('PostgresCluster', namespace, db.name, { metadata: { labels: { [SHARD]: second.name } } });
  await eachRuns([[], [db.name, second.name], ...rest.map(({ name }) => [name])]);
  await db.change({ port: 1234 });
  expect([await rowsOf(db), await db.incarnations()]).toEqual(['row', before]);
  await Promise.all(shards.map((shard) => shard.db.delete()));
});

test.concurrent('the packaged chart and the plain manifests upgrade the CRDs, and come and go with no restart', async ({
  create,
  startWriter,
}) => {
  const [chart, values] = [released('chart'), ['--values', `${home}/values.json`]];
  const crd = () => kubectl('get', 'crd', 'postgresclusters.howdah.dev', '--output', 'json');
  const db = await create();
  await db.ready();
  const [writer, before] = [await startWriter(db), await db.incarnations()];
  try {
    await run('tar', ['--extract', '--file', chart, '--directory', home]);
    const definition = `${home}/howdah/definitions/postgresclusters.yaml`;
    writeFileSync(definition, readFileSync(definition, 'utf8').replace('A replicated PostgreSQL', 'An earlier'));
    await helm('upgrade', 'howdah', `${home}/howdah`, ...values, '--set', 'podAnnotations.release=earlier');
    expect(await crd()).toContain('An earlier');
    await helm('upgrade', 'howdah', chart, ...values);
    await systemOperator.settled();
    expect(await crd()).not.toContain('An earlier');
    await db.change({ parameters: { work_mem: '5MB' } });

    await helm('uninstall', 'howdah', '--wait');
    // Case 55.
    const helm3 = (...args) => run(`${process.env.HOWDAH_RELEASE_TOOLS}/helm`, ['--namespace', SYSTEM, ...args]);
    expect(await helm3('version', '--short')).toMatch(/^v3\./);
    await helm3('install', 'howdah', 'charts/howdah', ...values, '--wait');
    await db.change({ parameters: { work_mem: '7MB' } });
    await helm3('uninstall', 'howdah', '--wait');
    await writer.progresses();
    // So that the next operator starts as a first one does.
    await kubectl('delete', 'lease', 'howdah', '--namespace', SYSTEM);
    await kubectl('apply', '--server-side', '--force-conflicts', '--filename', 'dist/release/manifests');
    await db.change({ parameters: { work_mem: '6MB' } });
    await kubectl('delete', '--filename', 'dist/release/manifests/operator.yaml');
    await eventually(async () => expect(await list('Pod', SYSTEM)).toEqual([]));
    await writer.progresses();
  } finally {
    await systemOperator.reinstall(readFileSync(`${home}/values.json`));
  }
  await db.ready();
  expect([writer.errors, await db.incarnations()]).toEqual([0, before]);
});
