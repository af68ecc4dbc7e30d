import { defineConfig } from 'vitest/config';

const MINUTE = 60_000;
const ALONE = 'test/e2e/**/*.alone.test.ts';
const LAST = 'test/e2e/afterwards/*.test.ts';
const slow = { testTimeout: 20 * MINUTE, hookTimeout: 5 * MINUTE, chaiConfig: { truncateThreshold: 0 } };

export default defineConfig({
  test: {
    projects: [
      {
        test: {
          name: 'unit',
          include: ['test/**/*.test.ts'],
          exclude: ['test/e2e/**', 'test/faults/**', 'test/simulation/**'],
          testTimeout: MINUTE,
        },
      },
      { test: { name: 'simulation', include: ['test/simulation/*.test.ts'], testTimeout: MINUTE } },
      {
        // These mostly wait for Patroni's loop, so four databases share the local cluster at a time.
        test: {
          ...slow,
          name: 'e2e',
          include: ['test/e2e/**/*.test.ts'],
          exclude: [ALONE, LAST],
          maxWorkers: 2,
          maxConcurrency: 2,
          sequence: { groupOrder: 1 },
        },
      },
      {
        // These disturb a node, the API server or the operator, and so every other test.
        test: { ...slow, name: 'e2e-alone', include: [ALONE], fileParallelism: false, sequence: { groupOrder: 2 } },
      },
      // These read what all the others have left.
      { test: { ...slow, name: 'e2e-last', include: [LAST], sequence: { groupOrder: 3 } } },
      {
        test: {
          ...slow,
          name: 'faults',
          include: ['test/faults/*.test.ts'],
          testTimeout: 360 * MINUTE,
          fileParallelism: false,
          sequence: { groupOrder: 4 },
        },
      },
    ],
  },
});
