import { describe, expect, test } from 'vitest';
import { run } from './run.ts';
import { scenarios } from './scenarios.ts';

/** `7`, or `1-200`. */
const [first, last = first] = (process.env.SIMULATION_SEEDS ?? '1-2').split('-').map(Number);
const seeds = Array.from({ length: last - first + 1 }, (_, index) => first + index);

describe.each(seeds)('with the faults of seed %i', (seed) => {
  test.each(Object.keys(scenarios))('%s keeps data safe', async (name) => {
    const { endState } = await run({ name, ...scenarios[name] }, { seed, faults: true });
    expect(endState.status.state).toBe('Running');
  });
});

test('a seed gives the same run each time', async () => {
  const again = () => run({ name: 'again', ...scenarios['a rolling update'] }, { seed: 1, faults: true });
  const { trace } = await again();
  expect(trace.join()).toContain('FAULT');
  expect((await again()).trace).toEqual(trace);
});
