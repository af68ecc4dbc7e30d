import { expect, test } from 'vitest';
import { pgbouncerSettings } from '../../src/builders/postgres/configuration/pgbouncer.ts';
import { clusterOf } from '../support/world.ts';

test.each([
  [undefined, 'extra_float_digits'],
  ['options', 'extra_float_digits,options'],
  ['options, extra_float_digits', 'options, extra_float_digits'],
])('case 75: ignore_startup_parameters of %j adds to the default', (given, ignored) => {
  const parameters = given && { ignore_startup_parameters: given };
  const [pooler] = clusterOf({ poolers: [{ name: 'pooler', parameters }] }).spec.poolers;
  expect(pgbouncerSettings(pooler).split('\n')).toContain(`ignore_startup_parameters = ${ignored}`);
});
