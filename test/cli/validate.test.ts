import { mkdtempSync, readdirSync, rmSync, truncateSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { parse } from 'yaml';
import { check, describeProblems } from '../../src/cli/validate.ts';

const folder = mkdtempSync(join(tmpdir(), 'howdah-'));
const file = join(folder, 'db.yaml');
afterAll(() => rmSync(folder, { recursive: true }));

async function problems(content) {
  writeFileSync(file, content);
  return describeProblems((await check([file])).problems).replaceAll(`${file}:`, '');
}

const cluster = (...lines) =>
  `apiVersion: howdah.dev/v1alpha1\nkind: PostgresCluster\nmetadata: {name: shop}\nspec:\n  storage: {size: 1Gi}\n${lines.map((line) => `  ${line}\n`).join('')}`;
const misspelt = cluster('instanses: 3');
const SUGGESTION = 'spec.instanses: unknown field. Did you mean "instances"?';

test('every example is valid', async () => {
  const { ours, problems } = await check(['examples']);
  expect([ours.length, problems]).toEqual([readdirSync('examples').length, []]);
});

test.each([
  [
    ['replication:', '  mode: strcit'],
    '7: spec.replication.mode: must be synchronous or strict or asynchronous. Did you mean "strict"?',
  ],
  [
    ['readReplicas:', '  - name: a', '    applydelay: 1h'],
    '8: spec.readReplicas[0].applydelay: unknown field. Did you mean "applyDelay"?',
  ],
  [['elephants: 3'], '6: spec.elephants: unknown field'],
  [['instances: 0'], '6: spec.instances: Too small: expected number to be >=1'],
  [
    ['resources: {limits: {memory: 1GB}}'],
    '6: spec.resources.limits.memory: must be a quantity such as 500m, 2 or 10Gi',
  ],
  [
    ['inheritedMetadata: {labels: {paid: yes}}'],
    '6: spec.inheritedMetadata.labels.paid: expected string, received boolean. Put it in quotes',
  ],
  [
    ['parameters:', '  jit: off', '  FSync: off'],
    '8: spec.parameters.FSync: Howdah owns fsync: failover depends on it',
  ],
  [['readReplicas: [{instances: 1}]'], '6: spec.readReplicas[0].name: is required'],
  // These are the CRD's own CEL rules.
  [
    ['instances: 1', 'replication: {mode: strict}'],
    '7: spec.replication.mode: strict needs 2 instances or more: with one, every commit would block',
  ],
  [['services:', '- {name: a}', '- {name: a}'], '8: spec.services[1].name: a is given twice'],
  [['services: [{name: a, spec: {selector: {}}}]'], '6: spec.services[0].spec: Howdah owns the selector: use target'],
  [
    ['readReplicas: [{name: a, storage: {size: 2Gi, growTo: 1Gi}}]'],
    '6: spec.readReplicas[0].storage.growTo: growTo may not be less than size',
  ],
  [
    ['maintenanceWindows: [{start: 1:00, end: "02:00"}]'],
    '6: spec.maintenanceWindows[0].start: must be a time of day such as "01:30", in quotes',
  ],
  [['maintenanceWindows: [{start: 23:00, end: 02:00, timeZone: Europe/Berlin}]', 'resources:', 'image: ~'], ''],
])('%j gives %s', async (lines, expected) => {
  expect(await problems(cluster(...lines))).toBe(expected);
});

test('a wrong kind, version, name or operation is named', async () => {
  expect(await problems(cluster().replace('PostgresCluster', 'PostgreCluster'))).toMatch(
    /^2: kind: .*Did you mean "PostgresCluster"/,
  );
  expect(await problems(cluster().replace('howdah.dev/v1alpha1', 'howda.dev/v1'))).toMatch(
    /^1: apiVersion: must be howdah.dev\/v1alpha1/,
  );
  expect(await problems(cluster().replace('shop', 'a'.repeat(41)))).toMatch(/^3: metadata.name: .*too long/);
  const operation =
    'apiVersion: howdah.dev/v1alpha1\nkind: PostgresOperation\nmetadata: {generateName: a-}\nspec: {cluster: a, type: Rebuild}';
  expect(await problems(operation)).toBe('4: spec.instance: Rebuild and Failover need an instance');
});

const json = JSON.stringify(parse(misspelt), null, 2);
const foreign = 'apiVersion: postgres-operator.example.org/v1\nkind: PostgresCluster\nspec: {anything: goes}\n';

test.each([
  ['CRLF', misspelt.replaceAll('\n', '\r\n'), 6],
  ['bare CRs', misspelt.replaceAll('\n', '\r'), 6],
  ['a byte-order mark', `\uFEFF${misspelt}`, 6],
  ['UTF-16, as PowerShell writes it', Buffer.from(`\uFEFF${misspelt.replaceAll('\n', '\r\n')}`, 'utf16le'), 6],
  ['other kinds and empty documents around it', `---\n# nothing\n---\n${foreign}---\n${misspelt}---\n`, 13],
  ['JSON', json, 11],
  ['JSON with tabs', json.replaceAll('  ', '\t'), 11],
  ['JSON objects one after another', `{"apiVersion": "v1", "kind": "Secret", "data": {"a": "}{\\""}}\n${json}`, 12],
  ['a List', `apiVersion: v1\nkind: List\nitems:\n- ${misspelt.replaceAll('\n', '\n  ')}`, 9],
])('with %s, the problem is found at its line', async (_, content, line) => {
  expect(await problems(content)).toBe(`${line}: ${SUGGESTION}`);
});

test('text that is no manifest is told as such', async () => {
  expect(await problems(cluster('hba: ["open'))).toMatch(/^\d+: Missing closing "quote/);
  expect(await problems('just words')).toBe('1: a manifest must be an object, with apiVersion and kind');
  expect(await problems(cluster().replace('kind:', 'kind\u00A0:').replace('howdah.dev/', ''))).toMatch(
    /^2: kind.*invisible character/,
  );
  await expect(problems('# nothing\n')).rejects.toThrow('there is no manifest in');
  const bomb = [
    'a0: &a0 [x, x]',
    ...Array.from({ length: 40 }, (_, n) => `a${n + 1}: &a${n + 1} [*a${n}, *a${n}]`),
  ].join('\n');
  expect(await problems(bomb)).toMatch(/Excessive alias count/);
});

test('a file past the limit is refused without being read to its end', async () => {
  truncateSync(file, 2 ** 36);
  await expect(check([file])).rejects.toThrow('larger than the limit of 4Mi');
});

test("a file's escape sequences do not reach the terminal", async () => {
  expect(await problems(cluster('"\\e[2J": 1'))).toBe('6: spec.\uFFFD[2J: unknown field');
});
