import { expect, test } from 'vitest';
import { diagnoses } from '../../../src/machines/postgres/checking/diagnoses.ts';
import { explain } from '../../../src/machines/postgres/members/diagnosis.ts';
import { NOW, world } from '../../support/world.ts';

const GiB = 2 ** 30;

function cloneAfterAnError(usedBytes) {
  const probe = { busy: true, diskBytes: 9 * GiB, usedBytes, mostUsedBefore: 2 * GiB };
  const observation = world({
    instances: { 'db-1': { primary: true }, 'db-2': { member: { state: 'creating replica' }, probe } },
  });
  const [{ command }] = diagnoses(observation);
  const result = { ...command.poll, at: NOW, diagnosis: { logged: 'the connection was lost' } };
  return explain({ ...observation, pollResults: new Map([[result.key, result]]) }, [observation.instances[1]]);
}

test('a clone counts as progress once it has come further than the attempt that failed', () => {
  expect(cloneAfterAnError(GiB)).toEqual({ reason: expect.stringMatching(/the connection was lost$/) });
  expect(cloneAfterAnError(3 * GiB)).toEqual({
    reason: expect.stringMatching(/with 3Gi on its disk$/),
    isLengthy: true,
  });
});

test('a crash recovery says how far it has come, so it may take any time', () => {
  const recovering = { member: { state: 'starting' }, probe: { replaying: '000000020000000100000007' } };
  const observation = world({ instances: { 'db-1': { primary: true, ...recovering } } });
  expect(explain(observation, observation.instances)).toEqual({
    reason: expect.stringMatching(/replays 000000020000000100000007$/),
    isLengthy: true,
  });
});
