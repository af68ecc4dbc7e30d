import { expect, test } from 'vitest';
import { memoizeLast } from '../../src/lib/memoize.ts';

test('a result is used again only for the same object and equal data', () => {
  const instancesOf = memoizeLast(({ name }, ordinals) => ordinals.map((ordinal) => `${name}-${ordinal}`));
  const [shop, ledger] = [{ name: 'shop' }, { name: 'ledger' }];
  const first = instancesOf(shop, [1]);
  expect(instancesOf(ledger, [1])).toEqual(['ledger-1']);
  expect(instancesOf(shop, [1])).toBe(first);
  expect(instancesOf(shop, [1, 2])).toEqual(['shop-1', 'shop-2']);
});
