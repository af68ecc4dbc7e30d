import fc from 'fast-check';
import { expect, test } from 'vitest';
import { identifier, literal } from '../../src/postgres/sql.ts';
import { SEED } from '../support/world.ts';

const hostile = fc.string({ unit: fc.constantFrom("'", '"', '\\', ';', '-', '\n', '$', ':', 'n', '😀') });

test('a literal is one token that reads back as its text', () => {
  const property = fc.property(hostile, (text) => {
    const [, body] = /^E'((?:[^'\\]|''|\\.)*)'$/su.exec(literal(text));
    expect(body.replace(/''|\\(.)/gsu, (_, escaped) => escaped ?? "'")).toBe(text);
  });
  fc.assert(property, SEED);
});

test('an identifier is one token that reads back as its name', () => {
  const property = fc.property(hostile, (name) => {
    expect(/^"((?:[^"]|"")*)"$/su.exec(identifier(name))[1].replaceAll('""', '"')).toBe(name);
  });
  fc.assert(property, SEED);
});

test('a NUL, which would cut a statement short, is refused', () => {
  expect(() => literal('a\0b')).toThrow('NUL');
});
