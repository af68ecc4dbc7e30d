import { Command, Option } from 'commander';
import { expect, test } from 'vitest';
import {
  commandsOf,
  fieldsOf,
  flagsOf,
  lost,
  metricsOf,
  newDemands,
  offeredBy,
  valuesOf,
} from './support/compatibility.ts';

// The test of the promises passes when these find nothing, so here each must find something.

const lostBy = (factsOf, before, after) => lost(factsOf(before), factsOf(after));

test('a JSON field that is renamed or changes its type is lost, and a new one is not', () => {
  const before = { rows: [{ name: 'a' }, { name: 'b', lag: 1 }], now: 1 };
  expect(lostBy(fieldsOf, before, { rows: [{ name: 'c', lag: 2, more: true }], now: 2 })).toEqual([]);
  expect(lostBy(fieldsOf, before, { rows: [{ name: 'c', behind: 2 }], now: '2' })).toEqual([
    '.rows[].lag: number',
    '.now: number',
  ]);
});

test("a manifest's value is known by the names on its path", () => {
  const [zone, other] = [
    { name: 'TZ', value: 'UTC' },
    { name: 'OTHER', value: 'UTC' },
  ];
  expect(lostBy(valuesOf, { env: [zone] }, { env: [other, zone] })).toEqual([]);
  expect(lostBy(valuesOf, { env: [zone] }, { env: [other] })).toContain('.env[TZ].value = "UTC"');
});

test('a schema may not lose a field, a choice or a default, nor demand more', () => {
  const mode = { type: 'string', enum: ['a', 'b'], default: 'a' };
  const before = { properties: { mode, sizes: { type: 'array', items: { type: 'integer' }, maxItems: 4 } } };
  const after = {
    properties: { mode: { ...mode, enum: ['b'], default: 'b' }, sizes: { type: 'array', maxItems: 3 } },
    required: ['mode', 'sizes'],
  };
  expect(lostBy(offeredBy, before, after)).toEqual(['.mode may be a', '.mode is "a" by default', '.sizes[]: integer']);
  expect(newDemands(before, after)).toEqual(['.sizes is required', '.sizes has maxItems 3']);
  expect(newDemands(before, before)).toEqual([]);
  const rules = [{ rule: "self != ''", message: 'it is empty' }];
  expect(newDemands({}, { pattern: 'a', enum: ['a'], 'x-kubernetes-validations': rules })).toEqual([
    ' has another pattern',
    ' has only some choices',
    ' has the rule: it is empty',
  ]);
});

test('help gives the commands, and each flag with its choices, default and variable', () => {
  const type = new Option('-t, --type <type>', 'a long description, '.repeat(6)).choices(['full', 'logical']);
  const backup = new Command('backup').addOption(type.default('full').env('TYPE')).option('--no-wait');
  expect(commandsOf(new Command().addCommand(backup).helpInformation())).toEqual(['backup']);
  expect(flagsOf(backup.helpInformation())).toEqual([
    '-t VALUE',
    '--type VALUE',
    '--type "full"',
    '--type "logical"',
    '--type default: "full"',
    '--type env: TYPE',
    '--no-wait',
    '-h',
    '--help',
  ]);
});

test("a scrape gives the types and labels of Howdah's metrics", () => {
  const text = '# TYPE howdah_a gauge\nhowdah_a{x="y=\\"z\\"",w="1"} 1\n# TYPE other gauge\nother{x="1"} 1\n';
  expect(metricsOf(text)).toEqual(['howdah_a gauge', 'howdah_a by x', 'howdah_a by w']);
});
