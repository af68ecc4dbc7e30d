import { expect, test } from 'vitest';
import { afterOutcome, choose } from '../../../src/machines/cluster/backoff.ts';

const decision = (subject) => ({ rule: 'rule', reason: subject, command: { type: 'EnsureResource', subject } });
const [a, b] = [decision('a'), decision('b')];
const error = { result: 'error', reason: 'no' };

function pauses(outcome, count) {
  let backoffs = {};
  return Array.from({ length: count }, () => {
    backoffs = afterOutcome(backoffs, 'upkeep', a.command, outcome, 0);
    return choose([a], 'upkeep', backoffs, 0).decision.until ?? 0;
  });
}

test('a failing command waits longer each time, up to a limit', () => {
  expect(pauses(error, 9)).toEqual([250, 500, 1000, 2000, 4000, 8000, 16000, 30000, 30000]);
});

test('a command that something keeps undoing slows down too', () => {
  expect(pauses({ result: 'done' }, 8)).toEqual([0, 0, 0, 0, 0, 250, 500, 1000]);
});

test('a command in back-off starves no other, and runs again when its time comes', () => {
  const backoffs = afterOutcome({}, 'upkeep', a.command, error, 0);
  expect(choose([a, b], 'upkeep', backoffs, 100).decision).toBe(b);
  expect(choose([a], 'upkeep', backoffs, 100).decision).toMatchObject({ backingOff: true, until: 250 });
  expect(choose([a, b], 'upkeep', backoffs, 250).decision).toBe(a);
});

test("back-off ends with the need for the command, and is no other region's business", () => {
  const backoffs = afterOutcome({}, 'upkeep', a.command, error, 0);
  expect(choose([b], 'upkeep', backoffs, 0).backoffs).toEqual({});
  expect(choose([b], 'routing', backoffs, 0).backoffs).toEqual(backoffs);
});
