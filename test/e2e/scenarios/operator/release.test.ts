import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { expect } from 'vitest';
import { parseAllDocuments } from 'yaml';
import { run } from '../../support/kube.ts';
import { Operator, SHARD } from '../../support/operator.ts';
import { commit, rowsOf } from '../../support/rows.ts';
import { test } from '../../support/sandbox.ts';

const [REGISTRY, NPM_REGISTRY] = ['127.0.0.1:15000', '127.0.0.1:14873'];

/** Builds need the machine's own network. */
const outside = (...command) =>
  run('nsenter', ['--target', process.env.HOWDAH_LOCAL_OUTSIDE, '--net', '--mount', '--wd=.', 'env', ...command]);

test('a release is pushed under one version, and runs a cluster of each kind from the registry alone', async ({
  sandbox,
  namespace,
  onTestFinished,
}) => {
  const home = mkdtempSync(`${tmpdir()}/howdah-`);
  onTestFinished(() => rmSync(home, { recursive: true }));
  const version = `9.8.7-${namespace}`;
  // npm publishes only with a token, which this registry does not check.
  const login = `npm_config_//${NPM_REGISTRY}/:_authToken=any`;
  const release = [
    'scripts/release',
    `${REGISTRY}/platform`,
    `--version=${version}`,
    `--npm-registry=http://${NPM_REGISTRY}`,
    '--builder=local-buildah',
    '--plain-http',
    ...process.env.HOWDAH_RELEASE_BASES.split(' '),
  ];
  const [chart] = /oci:\S+ --version \S+/.exec(await outside(login, ...release));
  await expect(outside(login, ...release)).rejects.toThrow(/has the version \S+ already/);
  await expect(outside(login, ...release, '--overwrite')).rejects.toThrow(/which npm cannot replace/);

  const imagesWith = async (...values) => {
    const options = [
      'template',
      'howdah',
      ...chart.split(' '),
      '--plain-http',
      ...values.map((each) => `--set=${each}`),
    ];
    const documents = parseAllDocuments(await run('helm', options)).map((each) => each.toJS());
    const [{ env }] = documents.find((each) => each?.kind === 'Deployment').spec.template.spec.containers;
    return JSON.parse(env.find(({ name }) => name === 'HOWDAH_SETTINGS').value).images;
  };
  expect(await imagesWith('settings.defaultImage=mine:18')).toEqual({});
  expect(await imagesWith('settings.images.18=mine:18')).toEqual({ 18: 'mine:18' });
  expect(await imagesWith('settings.images.16=mine:16')).toEqual({
    16: 'mine:16',
    18: `${REGISTRY}/platform/howdah-postgres:${version}-18`,
  });

  const operator = new Operator(`${namespace}-operator`);
  sandbox.operator = operator;
  const values = {
    crds: { install: false },
    settings: { namespaces: [namespace], clusterLabels: { [SHARD]: namespace } },
  };
  writeFileSync(`${home}/values.json`, JSON.stringify(values));
  const options = ['--plain-http', '--create-namespace', '--wait', '--values', `${home}/values.json`];
  await operator.helm(['install', 'howdah', ...chart.split(' '), ...options]);
  const db = await sandbox.create({ instances: 1, version: 18 });
  const group = await sandbox.createRedis();
  await Promise.all([db.ready(), group.ready()]);
  await commit(db, 'a');
  expect(await rowsOf(db)).toBe('a');
  const pods = [await operator.pods(), await db.children('Pod'), await group.children('Pod')].flat();
  expect([...new Set(pods.map(({ spec }) => spec.containers[0].image))]).toEqual(
    [`howdah:${version}`, `howdah-postgres:${version}-18`, `howdah-redis:${version}`].map(
      (image) => `${REGISTRY}/platform/${image}`,
    ),
  );

  await outside('npm', 'pack', `howdah@${version}`, `--registry=http://${NPM_REGISTRY}`, `--pack-destination=${home}`);
  await run('tar', ['--extract', '--file', `${home}/howdah-${version}.tgz`, '--directory', home]);
  expect(await run('node', [`${home}/package/dist/howdah.mjs`, '--version'])).toBe(version);
});
