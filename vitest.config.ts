import { defineConfig } from 'vitest/config';
import { LongestFirst } from './test/e2e/support/sequencer.ts';

const MINUTE = 60_000;
const ALONE = 'test/e2e/**/*.alone.test.ts';
const LAST = 'test/e2e/afterwards/*.test.ts';
const slow = { testTimeout: 20 * MINUTE, hookTimeout: 5 * MINUTE, chaiConfig: { truncateThreshold: 0 } };

export default defineConfig({
  test: {
    sequence: { sequencer: LongestFirst },
    projects: [
      {
        test: {
          name: 'unit',
          include: ['test/**/*.test.ts'],
          exclude: ['test/e2e/**', 'test/faults/**', 'test/simulation/**'],
          testTimeout: MINUTE,
          // Loading the operator for each file would take longer than the tests do.
          isolate: false,
          maxWorkers: '100%',
        },
      },
      { test: { name: 'simulation', include: ['test/simulation/*.test.ts'], testTimeout: MINUTE, maxWorkers: '100%' } },
      { test: { name: 'settled-cluster', include: ['test/simulation/settled-cluster.ts'], testTimeout: MINUTE } },
      { test: { name: 'search', include: ['dist/faults/search.mjs'], exclude: [], testTimeout: 0 } },
      {
        // These disturb the API server, the CRDs or the installed operator, and so every other test.
        test: { ...slow, name: 'e2e-alone', include: [ALONE], fileParallelism: false, sequence: { groupOrder: 1 } },
      },
      {
        // A file mostly waits for Patroni or the kubelet, so it takes several to keep a core busy.
        test: {
          ...slow,
          name: 'e2e',
          include: ['test/e2e/**/*.test.ts'],
          exclude: [ALONE, LAST],
          maxWorkers: 4,
          // The Kubernetes client takes seconds to load.
          isolate: false,
          sequence: { groupOrder: 2 },
        },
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
