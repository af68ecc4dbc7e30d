import fc from 'fast-check';
import { expect, test } from 'vitest';
import { amountOf } from '../../src/lib/quantity.ts';
import { SEED } from '../support/world.ts';

test.each([
  ['500m', 0.5],
  ['1.5Gi', 1610612736],
  ['10G', 1e10],
  ['.5', 0.5],
  ['2e3', 2000],
  [7, 7],
  ['1GB', Number.NaN],
  ['', Number.NaN],
  ['-1', Number.NaN],
])('%s is %d', (quantity, amount) => {
  expect(amountOf(quantity)).toBe(amount);
});

test('thousandths equal the decimal that they spell', () => {
  const property = fc.property(fc.nat(100_000), (milli) => {
    expect(amountOf(`${milli}m`)).toBe(amountOf((milli / 1000).toFixed(3)));
  });
  fc.assert(property, SEED);
});
