import { expect, test } from 'vitest';
import { describeChange } from '../../../src/machines/common/updating/changes.ts';
import { fenceProblem } from '../../../src/machines/postgres/fencing/fencing.ts';
import { admitOperation } from '../../../src/machines/postgres/operations/admission.ts';
import { changesAhead } from '../../../src/machines/postgres/updating/changes.ts';
import { heldAtGate } from '../../../src/observe/postgres/fence.ts';
import { decide, NOW, world } from '../../support/world.ts';

const waiting = { report: { holds: 'unreadable' } };

function fenced(fence, [first, ...rest], held = [], spec = {}) {
  const states = [{ primary: true, ...first }, ...rest];
  return world({
    spec: { instances: states.length, ...spec },
    instances: Object.fromEntries(states.map((state, index) => [`db-${index + 1}`, state])),
    metadata: { annotations: { 'howdah.dev/fence': fence } },
    gate: { open: true, fenced: held.map((name) => `${name}-0`) },
    status: { firstReadyAt: new Date(NOW).toISOString(), dataID: '7' },
  });
}

const commands = (observation) =>
  decide('repairing', observation).flatMap(({ command }) =>
    command ? `${command.type} ${command.instance ?? ''}`.trim() : [],
  );

test('an instance is stopped only once the gate would hold it', () => {
  expect(commands(fenced('db-2', [{}, {}]))).toEqual(['SetGate']);
  expect(commands(fenced('db-2', [{}, {}], ['db-2']))).toEqual(['StopPatroni db-2']);
  expect(commands(fenced('db-2', [{}, waiting], ['db-2']))).toEqual([]);
});

test('a primary hands over first, outside any window, and serves on while nobody can take over', () => {
  const closed = { maintenanceWindows: [{ start: '01:00', end: '02:00' }] };
  const observation = fenced('db-1, db-2', [{}, {}, {}], [], closed);
  expect(heldAtGate(observation)).toEqual(['db-2']);
  expect(changesAhead(observation)).toMatchObject([{ kind: 'switchover', urgent: true, refusal: undefined }]);
  expect(changesAhead(fenced('db-1', [{}, { down: true }]))[0].refusal.reason).toMatch(/serves on until a standby/);
});

test('with all fenced, the primary stops last', () => {
  const all = ['db-1', 'db-2'];
  expect(commands(fenced('*', [{}, {}], all))).toEqual(['StopPatroni db-2']);
  expect(commands(fenced('*', [{}, waiting], all))).toEqual(['StopPatroni db-1']);
});

test.each([
  ['its volume is deleted', { volumeDeleted: true }, {}],
  ['its template has changed', { madeFrom: { resources: { limits: { cpu: 1 } } } }, {}],
  ['the spec no longer has it', {}, { instances: 1 }],
])('a fenced instance is left alone though %s', (_, state, spec) => {
  const instances = [{}, { ...waiting, ...state }];
  expect(changesAhead(fenced('', instances, [], spec))).not.toEqual([]);
  expect(changesAhead(fenced('db-2', instances, ['db-2'], spec)).map(describeChange)).toEqual([]);
  expect(commands(fenced('db-2', instances, ['db-2'], spec))).toEqual([]);
});

test.each([
  [{ type: 'Rebuild', instance: 'db-2' }],
  [{ type: 'Switchover', instance: 'db-2' }],
  [{ type: 'Failover', instance: 'db-2' }],
  [{ type: 'Restart' }],
  [{ type: 'Restore' }],
])('the operation %o is refused', (spec) => {
  expect(admitOperation(fenced('db-2', [{}, {}]), spec)).toBe('db-2 is fenced');
});

test('an unknown instance and the first image are named, and the rest is fenced', () => {
  const unknown = fenced('db-9,db-2', [{}, {}]);
  expect([fenceProblem(unknown).reason, heldAtGate(unknown)]).toEqual([
    expect.stringMatching(/names db-9, which is no/),
    ['db-2'],
  ]);
  const old = fenced('db-2', [{}, { member: { writeCheck: undefined } }]);
  expect([fenceProblem(old).cause, heldAtGate(old)]).toEqual(['OldImage', []]);
});

test('an asynchronous primary that was fenced with the rest starts before them, or none does', () => {
  const spec = { replication: { mode: 'asynchronous' } };
  const [{ command }] = decide('repairing', fenced('*', [{}, {}], [], spec));
  expect(command.gate).toEqual({ first: 'db-1' });

  const stopped = fenced('db-1', [{ ...waiting, primary: false }, waiting], ['db-1'], spec);
  Object.assign(stopped.store, { systemID: '7', gate: { first: 'db-1', fenced: ['db-1'] } });
  expect(commands(stopped)).toEqual([]);
  expect(decide('repairing', stopped)[0].reason).toMatch(/^Only db-1 is known to have the last commits.*fenced/);
});
