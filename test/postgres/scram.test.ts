import { expect, test } from 'vitest';
import { scramVerifier, verifies } from '../../src/postgres/scram.ts';

test('a verifier that has matched still matches its own password alone', () => {
  const [first, second] = [scramVerifier('first'), scramVerifier('second')];
  const check = () => [first, second, null].flatMap((each) => [verifies(each, 'first'), verifies(each, 'second')]);
  expect([check(), check()]).toEqual(Array(2).fill([true, false, false, true, false, false]));
});
