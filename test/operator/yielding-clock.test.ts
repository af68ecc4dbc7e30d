import { setImmediate } from 'node:timers/promises';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { YieldingClock } from '../../src/operator/yielding-clock.ts';

beforeEach(() => vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout', 'performance'] }));
afterEach(() => vi.useRealTimers());

/** Five looks that are due together, and take 6 ms each. */
function fiveDue() {
  const [clock, fired] = [new YieldingClock(), []];
  const look = (name) => () => {
    fired.push(name);
    vi.advanceTimersByTime(6);
  };
  const timers = [...'abcde'].map((name) => clock.setTimeout(look(name), 15_000));
  vi.advanceTimersByTime(15_000);
  return { clock, fired, timers };
}

test('long timers that are due together fire in order, and let the event loop turn in between', async () => {
  const { fired } = fiveDue();
  const queue = [];
  for (let turn = 0; turn < 4; turn++) queue.push(await setImmediate().then(() => fired.splice(0).join('')));
  expect(queue).toEqual(['ab', 'cd', 'e', '']);
});

test('a short timer does not wait behind them', () => {
  const { clock, fired } = fiveDue();
  clock.setTimeout(() => fired.push('status'), 150);
  vi.advanceTimersByTime(150);
  expect(fired).toEqual(['status']);
});

test('a timer that is cleared never fires, though it was due already', async () => {
  const { clock, fired, timers } = fiveDue();
  clock.clearTimeout(timers[1]);
  clock.clearTimeout(clock.setTimeout(() => fired.push('late'), 1000));
  vi.advanceTimersByTime(1000);
  for (let turn = 0; turn < 4; turn++) await setImmediate();
  expect(fired.join('')).toBe('acde');
});
