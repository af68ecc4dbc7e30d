import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { withOwnSettings } from '../../src/postgres/session.ts';

test("the operator's sessions and the image's have the same settings", () => {
  const python = readFileSync('images/postgres/lib/howdah/session.py', 'utf8');
  const inImage = [...python.matchAll(/"(\w+)": "([^"]*)"/g)].map(
    ([, name, value]) => `${name}=${value.replace('\\\\', '\\')}`,
  );
  const inOperator = withOwnSettings([])
    .slice(3)
    .flatMap((options) => options.split(/ ?-c /).slice(1));
  expect(inImage.length).toBeGreaterThan(20);
  expect(new Set(inImage)).toEqual(new Set(inOperator));
});
