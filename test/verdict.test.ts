import { expect, test } from 'vitest';
import { longestUntruth, lostAgainst, overlappingReigns } from './faults/verdict.ts';

const commit = (reign, sentAt, at = sentAt + 1) => ({ id: `${reign}${sentAt}`, reign, sentAt, at });

test('two members acknowledge at once only if each took a commit after the other had answered', () => {
  expect(overlappingReigns([commit('a', 0), commit('b', 10), commit('a', 20)])).toEqual([['a', 'b']]);
  // An answer that was long on its way.
  expect(overlappingReigns([commit('a', 0), commit('b', 10), commit('b', 15), commit('a', 5, 30)])).toEqual([]);
});

test.each([
  ['synchronous', 'a10', ['a10']],
  ['asynchronous', 'a10', []],
  ['asynchronous', 'a0', ['a0']],
  ['asynchronous', 'b30', ['b30']],
])('in %s mode, losing %s breaks the promise for %j', (mode, missing, expected) => {
  const commits = [commit('a', 0), commit('a', 10), commit('b', 20), commit('b', 30)];
  const present = new Set(commits.map(({ id }) => id).filter((id) => id !== missing));
  expect(lostAgainst(mode, commits, present).map(({ id }) => id)).toEqual(expected);
});

test('status is untrue only while it keeps saying the opposite of what a client finds', () => {
  const untruth = (...pairs) =>
    longestUntruth(pairs.map(([said, commits], index) => ({ at: index * 1000, said, commits })));
  expect(untruth([true, true], [true, false], [true, false], [true, false], [false, false])).toBe(2);
  expect(untruth([true, false], [undefined, false], [true, false], [false, true], [false, true])).toBe(1);
});
