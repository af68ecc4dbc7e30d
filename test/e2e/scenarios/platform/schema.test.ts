import { readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { parseAllDocuments } from 'yaml';
import { manifestOf } from '../../support/database.ts';
import { api } from '../../support/kube.ts';
import { clusterSpec, collectionPath, hasStatus } from '../../support/product.ts';

const ODD_TEXTS = [
  ['', ' ', 'a', 'A', 'a\n', 'é', '😀'.repeat(40), 'x'.repeat(64), '0', '-1', '*', 'a/b', '../a', 'postgres', 'pg_a'],
  [
    '30d',
    '24d',
    '0s',
    '1h30m',
    '99999999999d',
    '1Gi',
    '1e9',
    '1E',
    '+1Gi',
    '.5Gi',
    '1e-3',
    '100m',
    '1e999',
    '300000000.5',
  ],
  ['Local', 'utc', '+24:00', '01:00', 'EST5EDT', 'Factory', 'posix/UTC', '24:00', '2030-02-30T00:00:00Z'],
  ['* * * * *', '0 0 30 2 *', '61 * * * *', '*/0 * * * *', '5-1 * * * *', '@daily', '0 0 * * 7', '0 0 L * *'],
  ['https://', 'https://a:99999', 'https://a b', 'https://[::1]', '10.0.0.256', '010.0.0.1', '10.0.0.1/33', '::1'],
].flat();
const ODD_OTHERS = [0, -1, 1, 2, 0.5, 2 ** 31, 2 ** 53, 1e20, true, false, [], {}];

const documentsIn = (file) => parseAllDocuments(readFileSync(file, 'utf8')).map((document) => document.toJS());

const SPECS = [
  ...readdirSync('examples')
    .flatMap((file) => documentsIn(`examples/${file}`))
    .flatMap((manifest) => (manifest?.kind === 'PostgresCluster' ? manifest.spec : [])),
  ...documentsIn(new URL('every-field.yaml', import.meta.url)),
].map((spec) => JSON.parse(JSON.stringify(spec)));

function fieldsOf({ properties, items }, name) {
  if (properties) return Object.entries(properties).flatMap(([key, inner]) => fieldsOf(inner, `${name}.${key}`));
  return items ? fieldsOf(items, `${name}[]`) : [name];
}

/** A repository has one schema, wherever it stands. */
const kindOfField = (name) => name.replace(/^.*\.(repository|repositories\[\])\./, 'repository.');

/** The spec as it would be stored, with its defaults, or nothing if the API server refuses it. */
function accepted(spec) {
  const [path, body] = [collectionPath('PostgresCluster', 'default'), manifestOf('db', 'default', spec)];
  return api.json({ method: 'POST', path, query: { dryRun: 'All' }, body }).then(
    (stored) => stored.spec,
    (error) => (hasStatus(error, 422) || hasStatus(error, 400) ? undefined : Promise.reject(error)),
  );
}

const leavesOf = (value, path = []) =>
  typeof value === 'object' ? Object.entries(value).flatMap(([key, inner]) => leavesOf(inner, [...path, key])) : [path];

function withValue(spec, path, value) {
  const copy = structuredClone(spec);
  path.slice(0, -1).reduce((inner, key) => inner[key], copy)[path.at(-1)] = value;
  return copy;
}

test('case 46: whatever the API server accepts, the operator accepts too', async () => {
  const specs = await Promise.all(SPECS.map(accepted));
  expect(SPECS.filter((_, index) => !specs[index])).toEqual([]);
  const nameOf = (path) => kindOfField(['spec', ...path].join('.').replace(/\.\d+/g, '[]'));
  const fields = new Map(specs.flatMap((spec) => leavesOf(spec).map((path) => [nameOf(path), { spec, path }])));
  const [{ schema }] = documentsIn('crds/postgresclusters.yaml')[0].spec.versions;
  const isTried = (name) => [...fields.keys()].some((each) => each === name || each.startsWith(`${name}.`));
  const untried = fieldsOf(schema.openAPIV3Schema.properties.spec, 'spec').filter(
    (name) => !isTried(kindOfField(name)),
  );
  // The CRD names it only to refuse it.
  expect(untried).toEqual(['spec.services[].spec.selector']);
  const edits = [...fields.values()].flatMap((field) =>
    [...ODD_TEXTS, ...ODD_OTHERS].map((value) => ({ ...field, value })),
  );
  // Only where the operator refuses can the two disagree.
  const refused = edits.filter(({ spec, path, value }) => !clusterSpec.safeParse(withValue(spec, path, value)).success);
  const disagreements = [];
  for (const { spec, path, value } of refused) {
    const stored = await accepted(withValue(spec, path, value));
    if (stored && !clusterSpec.safeParse(stored).success)
      disagreements.push(`${nameOf(path)}: ${JSON.stringify(value)}`);
  }
  expect(refused.length).toBeGreaterThan(500);
  expect(disagreements.sort((a, b) => a.localeCompare(b))).toEqual([]);
});
