import { pino } from 'pino';
import { expect, onTestFinished, test, vi } from 'vitest';
import { annotations } from '../../src/api/common/names.ts';
import { names } from '../../src/api/postgres/names.ts';
import { Fleet } from '../../src/debug/fleet.ts';
import { postgres } from '../../src/engines/postgres.ts';
import { Metrics } from '../../src/operator/metrics.ts';
import { Supervisor } from '../../src/operator/supervisor.ts';
import { NOW, world } from '../support/world.ts';

const never = () => new Promise(() => undefined);

test('once the lists are in, clusters that are not ready or whose lock has run out start first', async () => {
  vi.useFakeTimers();
  onTestFinished(() => vi.useRealTimers());
  const fleet = ['a', 'b', 'unready', 'c', 'leaderless', 'd', 'asleep'];
  const lockOf = (name) => ({ ttl: '20', renewTime: new Date(name === 'leaderless' ? 0 : Date.now()).toISOString() });
  const listed = (name) => ({
    kind: 'PostgresCluster',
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
  const queue = [];
  const shown = { forget: () => undefined, unreadable: (name) => queue.push(name) };
  new Supervisor({ cache, fleet: shown, settings: { clusterLabels: {} } }).start();
  await vi.advanceTimersByTimeAsync(50);

  cache.cluster = listed;
  cache.onChangeOfAny();
  // A busy database does not jump the queue.
  cache.onProgress('b');
  await vi.advanceTimersByTimeAsync(500);
  expect(queue).toEqual(['unready', 'leaderless', 'a', 'b', 'c', 'd', 'asleep']);
});

async function superviseOne(ready) {
  vi.useFakeTimers({ now: NOW });
  onTestFinished(() => vi.useRealTimers());
  const status = { firstReadyAt: '2030-01-01T00:00:00Z', conditions: [{ type: 'Ready', status: ready }] };
  const { resource, children, platform, cluster } = world({
    spec: { instances: 1 },
    instances: { 'db-1': { primary: true } },
    status,
  });
  const cache = {
    platform,
    clusterKeys: () => ['shop/db'],
    cluster: () => resource,
    objectsOf: () => children,
    isCurrent: () => true,
  };
  const log = pino({ level: 'silent' });
  const supervisor = new Supervisor({
    cache,
    log,
    settings: cluster.settings,
    fleet: new Fleet(log),
    metrics: new Metrics(),
    connection: {},
    // No command ends, so nothing else brings a look.
    runtimeOf: (of) => ({
      ...postgres.runtimeOf(of, {}),
      client: () => new Proxy({}, { get: () => never }),
      executor: () => never,
    }),
    hooksFor: () => ({ assertLeading: () => undefined }),
  });
  supervisor.start();
  await vi.advanceTimersByTimeAsync(2000);
  return { supervisor, cache };
}

test.each([
  ['True', false],
  ['False', true],
])('progress in the WAL of a cluster whose Ready is %s wakes it, or not', async (ready, isWoken) => {
  const { supervisor, cache } = await superviseOne(ready);
  const lastLook = () => supervisor.running()[0].observation.now;
  const before = lastLook();

  cache.onProgress('shop/db');
  await vi.advanceTimersByTimeAsync(100);
  expect(lastLook() > before).toBe(isWoken);
});

test('a lock that runs out while a watch is broken wakes its cluster once', async () => {
  const { supervisor, cache } = await superviseOne('True');
  const changed = vi.spyOn(supervisor.running()[0], 'changed');
  cache.isCurrent = () => false;
  await vi.advanceTimersByTimeAsync(60_000);
  expect(changed).toHaveBeenCalledTimes(1);
});
