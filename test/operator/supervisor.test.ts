import { expect, onTestFinished, test, vi } from 'vitest';
import { annotations, names } from '../../src/api/names.ts';
import { Supervisor } from '../../src/operator/supervisor.ts';

test('once the lists are in, clusters that are not ready or whose lock has run out start first', async () => {
  vi.useFakeTimers();
  onTestFinished(() => vi.useRealTimers());
  const fleet = ['a', 'b', 'unready', 'c', 'leaderless', 'd', 'asleep'];
  const lockOf = (name) => ({ ttl: '20', renewTime: new Date(name === 'leaderless' ? 0 : Date.now()).toISOString() });
  const listed = (name) => ({
    metadata: { name, annotations: { [annotations.pause]: name === 'asleep' ? 'hibernate' : 'false' } },
    status: {
      conditions: [{ type: 'Ready', status: ['unready', 'asleep'].includes(name) ? 'False' : 'True' }],
    },
  });
  const cache = {
    clusterKeys: () => fleet,
    cluster: () => undefined,
    objectsOf: (name) => [
      { kind: 'ConfigMap', metadata: { name: names.store(name, 'leader'), annotations: lockOf(name) } },
    ],
    // A turn then ends before it makes a machine.
    isCurrent: () => false,
  };
  const turns = [];
  const shown = { forget: () => undefined, unreadable: (name) => turns.push(name) };
  new Supervisor({ cache, fleet: shown, settings: { clusterLabels: {} } }).start();
  await vi.advanceTimersByTimeAsync(50);

  cache.cluster = listed;
  cache.onChangeOfAny();
  // A busy database does not jump the queue.
  cache.onProgress('b');
  await vi.advanceTimersByTimeAsync(500);
  expect(turns).toEqual(['unready', 'leaderless', 'c', 'd', 'asleep', 'a', 'b']);
});
