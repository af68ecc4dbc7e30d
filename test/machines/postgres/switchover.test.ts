import { expect, test } from 'vitest';
import { runChart } from '../../support/run-chart.ts';
import { decide, operationOf, world } from '../../support/world.ts';

test.each(['preparingCandidate', 'requesting'])(
  'in %s, a candidate that has stopped being synchronous is made so again',
  (step) => {
    const switchover = { from: 'db-1', to: 'db-3', reason: 'a test', allSynchronous: false };
    const commandWith = (sync, recorded) => {
      const instances = { 'db-1': { primary: true }, 'db-2': {}, 'db-3': {} };
      const observation = world({ spec: { instances: 3 }, instances, sync, status: { switchover: recorded } });
      return decide(step, observation)[0]?.command;
    };
    expect(commandWith(['db-2', 'db-3'], switchover)?.type).not.toBe('WriteStatus');
    const { changes } = commandWith(['db-2'], switchover);
    expect(changes).toEqual({ switchover: { ...switchover, allSynchronous: true } });
    expect(commandWith(['db-2'], changes.switchover)).toBeUndefined();
  },
);

test('the chart records that, and Patroni is then told to make every replica synchronous', async () => {
  const commandsWith = async (allSynchronous) => {
    const switchover = { from: 'db-1', to: 'db-3', reason: 'a test', allSynchronous };
    const instances = { 'db-1': { primary: true }, 'db-2': {}, 'db-3': {} };
    const status = { switchover, firstReadyAt: '2030-01-01T00:00:00Z' };
    const observation = world({ spec: { instances: 3 }, instances, sync: ['db-2'], status });
    return { ...(await runChart(observation)), config: observation.store.config };
  };
  const before = await commandsWith(false);
  expect(before.commands.map(({ changes }) => changes?.switchover?.allSynchronous)).toContain(true);
  const after = await commandsWith(true);
  expect([before, after].map(({ config }) => config.synchronous_node_count)).toEqual([1, 2]);
});

test.each([
  ['follows the new primary', {}, 'Succeeded'],
  ['is still on the old timeline', { member: { timeline: 1 } }, 'Running'],
  ['does not stream yet', { member: { replication_state: undefined } }, 'Running'],
  ['has no pod', { noPod: true }, 'Succeeded'],
  ['has long been down', { down: true }, 'Succeeded'],
])('after a switchover, the operation waits only for a member that is coming back: one that %s', (_, third, phase) => {
  const operation = operationOf({ type: 'Switchover' }, { from: 'db-1', to: 'db-2' });
  const instances = { 'db-1': {}, 'db-2': { primary: true }, 'db-3': third };
  const [decision] = decide('queueingOperations', world({ spec: { instances: 3 }, instances, extra: [operation] }));
  expect(decision.command.changes.phase).toBe(phase);
});

test('one that was admitted just as its candidate got a new volume lets that rebuild go on', async () => {
  const move = { from: 'db-1', to: 'db-2' };
  const after = (status) =>
    runChart(
      world({
        instances: { 'db-1': { primary: true }, 'db-2': { rebuilding: true } },
        status: { firstReadyAt: '2030-01-01T00:00:00Z', dataID: '7', systemID: '7', ...status },
        extra: [operationOf({ type: 'Switchover' }, move)],
      }),
    );
  const recorded = await after({ switchover: { ...move, reason: '', startedAt: '2030-06-05T12:00:00Z' } });
  expect(recorded.commands.map(({ subject }) => subject)).toContain('switchover ended');
  expect((await after({})).state).toBe('Rebuilding');
});
