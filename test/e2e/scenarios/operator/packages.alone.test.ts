import { spawn } from 'node:child_process';
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, resolve } from 'node:path';
import { afterAll, beforeAll, expect } from 'vitest';
import { parse } from 'yaml';
import { healthOf } from '../../support/argocd.ts';
import { apply, eventually, kubectl, list, patch, run } from '../../support/kube.ts';
import { SYSTEM, scaleOperator, upgradeOperator } from '../../support/operator.ts';
import { commit, rowsOf } from '../../support/rows.ts';
import { test } from '../../support/sandbox.ts';

const SHARD = 'howdah-test';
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
async function install(name, path, source) {
  const outside = ['--target', process.env.HOWDAH_LOCAL_OUTSIDE, '--net', '--mount', 'env', `PATH=${path}`];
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

test('the tarball and a git URL give operators on Node 20 and 24, which share a fleet by label', async ({
  create,
  namespace,
  onTestFinished,
}) => {
  const undo = await upgradeOperator({ settings: { clusterLabels: { [SHARD]: '' } } });
  onTestFinished(undo, 300_000);
  const shards = [];
  for (const [version, bin] of Object.entries(NODES)) {
    for (const [how, source] of Object.entries({ tarball: released('npm'), git: `git+file://${resolve('.')}` })) {
      const [name, PATH] = [`${how}${version}`, `${bin}:${process.env.PATH}`];
      expect(await run(`${bin}/node`, ['--version'])).toMatch(`v${version}.`);
      const [howdah, lease, port] = [await install(name, PATH, source), `${namespace}-${name}`, 18_100 + shards.length];
      await kubectl('create', 'namespace', lease);
      const settings = JSON.stringify({
        clusterLabels: { [SHARD]: name },
        defaultImage: process.env.HOWDAH_POSTGRES_IMAGE,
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

  const [{ db }, second, ...rest] = shards;
  const before = await db.incarnations();
  await patch('PostgresCluster', namespace, db.name, { metadata: { labels: { [SHARD]: second.name } } });
  await eachRuns([[], [db.name, second.name], ...rest.map(({ name }) => [name])]);
  await db.change({ port: 1234 });
  expect([await rowsOf(db), await db.incarnations()]).toEqual(['row', before]);
  await Promise.all(shards.map((shard) => shard.db.delete()));
});

test('the packaged chart and the plain manifests upgrade the CRDs, and come and go with no restart', async ({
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
    await scaleOperator(1);
    expect(await crd()).not.toContain('An earlier');
    await db.change({ parameters: { work_mem: '5MB' } });

    await helm('uninstall', 'howdah', '--wait');
    await writer.progresses();
    await kubectl('apply', '--server-side', '--force-conflicts', '--filename', 'dist/release/manifests');
    await db.change({ parameters: { work_mem: '6MB' } });
    await kubectl('delete', '--filename', 'dist/release/manifests/operator.yaml');
    await eventually(async () => expect(await list('Pod', SYSTEM)).toEqual([]));
    await writer.progresses();
  } finally {
    await helm('upgrade', 'howdah', 'charts/howdah', ...values, '--install', '--take-ownership', '--force-conflicts');
    await scaleOperator(1);
  }
  await db.ready();
  expect([writer.errors, await db.incarnations()]).toEqual([0, before]);
});

test("Argo CD's check follows a cluster and an operation, and the NetworkPolicy selects its pods", async ({
  create,
  namespace,
}) => {
  const db = await create({ instances: 1, poolers: [{ name: 'pooler', instances: 1 }] }, 'shop');
  const health = async () => healthOf(await db.resource());
  expect(await health()).toBe('Progressing');
  await db.ready();
  expect(await health()).toBe('Healthy');

  const policy = parse(readFileSync('deploy/network-policy.yaml', 'utf8'));
  await apply(policy, '--namespace', namespace);
  const selector = Object.entries(policy.spec.podSelector.matchLabels)
    .map((pair) => pair.join('='))
    .join();
  const selected = await list('Pod', namespace, selector);
  const listening = selected.flatMap(({ spec }) => spec.containers[0].ports.map(({ containerPort }) => containerPort));
  expect(selected).toHaveLength(2);
  expect(policy.spec.ingress.flatMap(({ ports }) => ports.map(({ port }) => port))).toEqual(
    expect.arrayContaining(listening),
  );

  const refused = await db.request({ type: 'Switchover' });
  await db.outcome(refused);
  expect(await healthOf(await db.get('PostgresOperation', refused))).toBe('Degraded');
  await db.annotate({ 'howdah.dev/pause': 'true' });
  await eventually(async () => expect(await health()).toBe('Suspended'));
  await db.annotate({ 'howdah.dev/pause': null });
  await db.edit({ parameters: { work_men: '1MB' } });
  await eventually(async () => expect(await health()).toBe('Degraded'));
});
