import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { StartQueue } from '../../src/operator/start-queue.ts';

const fleet = Array.from({ length: 100 }, (_, index) => `db${index}`);

beforeEach(() => vi.useFakeTimers());
afterEach(() => vi.useRealTimers());

function start() {
  const taken = new Map();
  const queue = new StartQueue((key) => new Promise((end, fail) => taken.set(key, { end, fail })));
  queue.add(fleet);
  return { queue, taken };
}

test('a turn begins only when one of the eight under way has ended, well or not', async () => {
  const { taken } = start();
  await vi.advanceTimersByTimeAsync(1000);
  expect([...taken.keys()]).toEqual(fleet.slice(0, 8));
  taken.get('db3').end();
  taken.get('db5').fail(new Error('no'));
  await vi.advanceTimersByTimeAsync(500);
  expect([...taken.keys()]).toEqual(fleet.slice(0, 10));
});

test('clusters whose commands hang do not keep the others from their turn', async () => {
  const { taken } = start();
  await vi.advanceTimersByTimeAsync(30_000);
  expect([...taken.keys()]).toEqual(fleet);
  expect(vi.getTimerCount()).toBe(0);
});

test('no turn is taken once they are cleared, until more are added', async () => {
  const { queue, taken } = start();
  await vi.advanceTimersByTimeAsync(50);
  queue.clear();
  await vi.advanceTimersByTimeAsync(30_000);
  queue.add(['late']);
  await vi.advanceTimersByTimeAsync(50);
  expect([...taken.keys()]).toEqual([...fleet.slice(0, 8), 'late']);
});
