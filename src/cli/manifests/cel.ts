import { Environment } from '@marcbachmann/cel-js';
import type { CelRule } from '../../api/common/fields.ts';
import { propertiesOf, type Schema } from '../../api/operator/custom-kinds.ts';
import { ownedParameterRules } from '../../api/postgres/parameters.ts';
import { isRecord } from '../../lib/digest.ts';
import { amountOf } from '../../lib/quantity.ts';
import type { Path } from './parse-manifests.ts';

class Quantity {
  readonly amount: number;

  constructor(text: string) {
    this.amount = amountOf(text);
  }
}

/** CEL, with the part of Kubernetes's library that the CRDs use. */
const environment = new Environment()
  .registerVariable('self', 'dyn')
  .registerType('Quantity', Quantity)
  .registerFunction('quantity(string): Quantity', (text: string) => new Quantity(text))
  .registerFunction('isQuantity(string): bool', (text: string) => !Number.isNaN(amountOf(text)))
  .registerFunction('Quantity.isLessThan(Quantity): bool', (a: Quantity, b: Quantity) => a.amount < b.amount)
  .registerFunction(
    'string.findAll(string): list<string>',
    (text: string, pattern: string) => text.match(new RegExp(pattern, 'g')) ?? [],
  )
  .registerFunction('string.replace(string, string): string', (text: string, from: string, to: string) =>
    text.replaceAll(from, to),
  )
  .registerFunction('list<int>.sum(): int', (numbers: bigint[]) => numbers.reduce((sum, each) => sum + each, 0n));

/** Kubernetes escapes a field whose name CEL reserves. */
const escaped = (key: string): string => (key === 'import' ? '__import__' : key);

function asCEL(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(asCEL);
  if (isRecord(value))
    return Object.fromEntries(Object.entries(value).map(([key, inner]) => [escaped(key), asCEL(inner)]));
  return Number.isInteger(value) ? BigInt(value as number) : value;
}

/** A rule about edits needs the live object. Owned parameters are checked apart, in any case of letters. */
const appliesOffline = ({ rule }: CelRule): boolean =>
  !rule.includes('oldSelf') && !ownedParameterRules.some((owned) => owned.rule === rule);

function duplicates(items: unknown[], path: Path): [Path, string][] {
  const all = items.map((item) => (item as { name: string }).name);
  return all.flatMap((name, index): [Path, string][] =>
    all.indexOf(name) < index ? [[[...path, index, 'name'], `${name} is given twice`]] : [],
  );
}

/** Runs the checks that the API server finds in a CRD, and zod does not, on a value that has its defaults. */
export function serverSideProblems(schema: Schema, value: unknown, path: Path = []): [Path, string][] {
  if (value === undefined) return [];
  const rules = ((schema['x-kubernetes-validations'] ?? []) as CelRule[]).filter(appliesOffline);
  const broken = rules.filter(({ rule }) => !environment.evaluate(rule, { self: asCEL(value) }));
  const own = broken.map(({ message, fieldPath }): [Path, string] => [
    [...path, ...(fieldPath?.split('.').slice(1) ?? [])],
    message,
  ]);
  if (Array.isArray(schema.enum) && !schema.enum.includes(value))
    own.push([path, `must be one of ${schema.enum.join(', ')}`]);
  if (Array.isArray(value) && isRecord(schema.items)) {
    const { items } = schema;
    const repeated = schema['x-kubernetes-list-type'] === 'map' ? duplicates(value, path) : [];
    return [...own, ...repeated, ...value.flatMap((item, index) => serverSideProblems(items, item, [...path, index]))];
  }
  const fields = isRecord(value) ? value : {};
  return [
    ...own,
    ...propertiesOf(schema).flatMap(([name, field]) => serverSideProblems(field, fields[name], [...path, name])),
  ];
}
