import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';

/** Each part of `src` may import those before it. */
const PARTS = [
  'lib',
  'api',
  'observe',
  'builders',
  'postgres',
  'kube',
  'runtimes',
  'actors',
  'machines',
  'engines',
  'debug',
  'plan',
  'operator',
  'cli',
];

const files = readdirSync('src', { recursive: true }).filter((file) => /\.tsx?$/.test(file));
const imports = files.flatMap((from) =>
  [...readFileSync(`src/${from}`, 'utf8').matchAll(/^(?:import|export) (type )?[^;]* from '(\.[^']+)'/gm)].map(
    ([, type, path]) => ({ from, to: join(dirname(from), path), isType: !!type }),
  ),
);
const engineOf = (file) => /(?:^|\/)(postgres|redis)[/.]/.exec(file)?.[1];
const rankOf = (file) => PARTS.indexOf(file.split('/')[0]);

test('imports point one way', () => {
  expect(imports.length).toBeGreaterThan(files.length);
  const isAllowed = ({ from, to }) => to === '../package.json' || (rankOf(to) >= 0 && rankOf(to) <= rankOf(from));
  expect(imports.filter((each) => !isAllowed(each))).toEqual([]);
});

test('what is common to all databases imports nothing of one', () => {
  const common = imports.filter(({ from }) => /^(lib|\w+\/common|machines\/(cluster|graph))\//.test(from));
  expect(common.length).toBeGreaterThan(0);
  expect(common.filter(({ to }) => engineOf(to))).toEqual([]);
});

test('neither engine imports the other', () => {
  const ofEngines = imports.filter(({ from, to }) => engineOf(from) && engineOf(to));
  expect(new Set(ofEngines.map(({ from }) => engineOf(from)))).toEqual(new Set(['postgres', 'redis']));
  expect(ofEngines.filter(({ from, to }) => engineOf(from) !== engineOf(to))).toEqual([]);
});

test('rules do no I/O: only a chart imports an actor, and not just its type', () => {
  const ofMachines = imports.filter(({ from, isType }) => from.startsWith('machines/') && !isType);
  const ofIO = ofMachines.filter(({ to }) => /^(actors|runtimes|kube|postgres)\//.test(to));
  expect(ofIO.length).toBeGreaterThan(0);
  expect(ofIO.filter(({ from }) => !from.endsWith('/chart.ts'))).toEqual([]);
});
