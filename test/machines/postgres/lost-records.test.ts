import { expect, test } from 'vitest';
import { lostRecordConfigMap } from '../../../src/builders/postgres/store.ts';
import { observeStore } from '../../../src/observe/postgres/store.ts';
import { decide, live, world } from '../../support/world.ts';

const PAIR = { 'db-1': { primary: true }, 'db-2': {} };
const established = (instances, more) => world({ instances, status: { systemID: '7' }, ...more });

/** With these of Patroni's ConfigMaps deleted, and those made again. */
function after(observation, deleted, recreated = []) {
  const gone = [...deleted, ...recreated].map((key) => `db.patroni-${key}`);
  const children = [
    ...observation.children.filter(({ metadata }) => !gone.includes(metadata.name)),
    ...recreated.map((key) => live(lostRecordConfigMap(observation.cluster, key, observation.now))),
  ];
  return { ...observation, children, store: observeStore('db', children) };
}

const storeCommands = (observation) =>
  decide('applyingSpec', observation)
    .flatMap(({ command }) => (command ? `${command.type} ${command.subject}` : []))
    .filter((command) => /sync|leader/.test(command));

test('a deleted record is never made again empty, and the lock comes back last', () => {
  expect(storeCommands(after(established(PAIR), ['sync']))).toEqual(['RecreateRecord sync']);
  expect(storeCommands(after(established(PAIR), ['sync', 'leader']))).toEqual(['RecreateRecord sync']);
  expect(storeCommands(after(established(PAIR), ['leader']))).toEqual(['RecreateRecord leader']);
});

test.each([
  ['a replica', { primary: true, member: { role: 'replica' } }],
  ['a primary that is stopping', { primary: true, terminating: true }],
  ['nobody', {}],
])('a lock that %s holds is removed before the record of synchronous standbys is made again', (_, first) => {
  expect(storeCommands(after(established({ ...PAIR, 'db-1': first }), ['sync']))).toEqual([
    'RemoveResource ConfigMap db.patroni-leader',
  ]);
});

test('a new cluster gets empty records', () => {
  const fresh = world({ instances: { 'db-1': { down: true } }, gate: {} });
  expect(storeCommands(after(fresh, ['sync']))).toEqual(['EnsureResource ConfigMap db.patroni-sync']);
});

test('a record that was emptied while there is no primary bars every replica', () => {
  const instances = { 'db-1': { down: true }, 'db-2': {} };
  expect(storeCommands(established(instances))).toEqual(['MarkRecordLost sync']);
  const spec = { replication: { mode: 'asynchronous' } };
  expect(storeCommands(established(instances, { spec }))).toEqual(['MarkRecordLost leader']);
});

test('a record that a restore has emptied is not taken for lost', () => {
  const status = { systemID: '7', restore: { stage: 'swapping', instance: 'db-1' } };
  expect(storeCommands(established({ 'db-1': { down: true }, 'db-2': {} }, { status }))).toEqual([]);
});

test('the record is worked out from a running primary, or from all instances, and never from some', () => {
  const recovery = (instances) =>
    decide('repairing', after(established(instances), [], ['sync', 'leader'])).filter(
      ({ rule }) => rule === 'recoverRecord',
    );
  expect(recovery(PAIR)).toMatchObject([{ command: { primary: 'db-1' } }]);
  expect(recovery({ 'db-1': {}, 'db-2': {} })[0].command).toMatchObject({
    primary: undefined,
    candidates: ['db-1', 'db-2'],
  });
  expect(recovery({ 'db-1': { down: true }, 'db-2': {} })).toEqual([
    { rule: 'recoverRecord', reason: expect.stringContaining('Bring back db-1'), problem: expect.anything() },
  ]);
});

test('status says why the volumes cannot be compared', () => {
  const backoffs = { last: { type: 'RecoverRecord', reason: 'the data of db-1 cannot be read' } };
  const observation = after(established({ 'db-1': {}, 'db-2': {} }), [], ['sync', 'leader']);
  const { reason } = decide('repairing', observation, { backoffs }).find(({ problem }) => problem);
  expect(reason).toContain('the data of db-1 cannot be read');
});
