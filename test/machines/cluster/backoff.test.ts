import { expect, test } from 'vitest';
import { afterOutcome, choose } from '../../../src/machines/cluster/backoff.ts';

const verdict = (subject) => ({ rule: 'rule', reason: subject, command: { type: 'EnsureResource', subject } });
const [a, b] = [verdict('a'), verdict('b')];
const error = { result: 'error', reason: 'no' };

function pauses(outcome, count) {
  let setbacks = {};
  return Array.from({ length: count }, () => {
    setbacks = afterOutcome(setbacks, 'upkeep', a.command, outcome, 0);
    return choose([a], 'upkeep', setbacks, 0).decision.until ?? 0;
  });
}

test('a failing command waits longer each time, up to a limit', () => {
  expect(pauses(error, 9)).toEqual([250, 500, 1000, 2000, 4000, 8000, 16000, 30000, 30000]);
});

test('a command that something keeps undoing slows down too', () => {
  expect(pauses({ result: 'done' }, 8)).toEqual([0, 0, 0, 0, 0, 250, 500, 1000]);
});

test('a command in back-off starves no other, and runs again when its time comes', () => {
  const setbacks = afterOutcome({}, 'upkeep', a.command, error, 0);
  expect(choose([a, b], 'upkeep', setbacks, 100).decision).toBe(b);
  expect(choose([a], 'upkeep', setbacks, 100).decision).toMatchObject({ backingOff: true, until: 250 });
  expect(choose([a, b], 'upkeep', setbacks, 250).decision).toBe(a);
});

test("back-off ends with the need for the command, and is no other region's business", () => {
  const setbacks = afterOutcome({}, 'upkeep', a.command, error, 0);
  expect(choose([b], 'upkeep', setbacks, 0).setbacks).toEqual({});
  expect(choose([b], 'routing', setbacks, 0).setbacks).toEqual(setbacks);
});
