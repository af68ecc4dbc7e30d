import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';

/** Each part of `src` may import those before it. */
const PARTS = [
  'api',
  'builders',
  'machines',
  'manifests',
  'postgres',
  'tls',
  'kube',
  'runtime.ts',
  'observe',
  'hosts',
  'actors',
  'runtime-of.ts',
  'debug',
  'plan',
  'operator',
  'cli',
];
/** Only what runs or shows a machine may know of its chart and rules. */
const KNOW_MACHINES = ['machines', 'debug', 'plan', 'operator', 'cli'];

function isAllowed(from, to) {
  if (to === '../package.json') return true;
  const [importer, imported] = [from, to].map((file) => file.split('/')[0]);
  if (imported === 'machines' && !KNOW_MACHINES.includes(importer)) return false;
  return PARTS.includes(imported) && PARTS.indexOf(imported) <= PARTS.indexOf(importer);
}

test('imports point one way', () => {
  const imports = readdirSync('src', { recursive: true })
    .filter((file) => /\.tsx?$/.test(file))
    .flatMap((file) =>
      [...readFileSync(`src/${file}`, 'utf8').matchAll(/ from '(\.[^']+)'/g)].map(([, path]) => [
        file,
        join(dirname(file), path),
      ]),
    );
  expect(imports.length).toBeGreaterThan(PARTS.length);
  expect(imports.filter(([from, to]) => !isAllowed(from, to))).toEqual([]);
});
