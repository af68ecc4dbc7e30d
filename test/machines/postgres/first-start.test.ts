import fc from 'fast-check';
import { expect, test } from 'vitest';
import { decide, SEED, world } from '../../support/world.ts';

const nothing = { report: { holds: 'nothing' } };
const data = (timeline, position, more) => ({
  report: {
    holds: 'data',
    version: 17,
    systemID: '7',
    timeline,
    lsn: `${(position >> 4).toString(16)}/${(position & 15).toString(16)}0`,
    wasPrimary: false,
    ...more,
  },
});
const named = (states) => Object.fromEntries(states.map((state, index) => [`db-${index + 1}`, state]));
const firstVerdict = (states, more = {}) =>
  decide('repairing', world({ spec: { instances: states.length }, instances: named(states), gate: {}, ...more }))[0];

test('the copy with the highest timeline, and then position, starts first', () => {
  const copy = fc.record({ timeline: fc.integer({ min: 1, max: 3 }), position: fc.nat(400) });
  const property = fc.property(fc.array(fc.option(copy), { minLength: 1, maxLength: 5 }), (copies) => {
    const { gate } = firstVerdict(copies.map((each) => (each ? data(each.timeline, each.position) : nothing))).command;
    const rank = (each) => (each ? each.timeline * 1000 + each.position : -1);
    expect(rank(named(copies)[gate.first])).toBe(Math.max(...copies.map(rank)));
    expect('initdb' in gate).toBe(copies.every((each) => !each));
  });
  fc.assert(property, SEED);
});

test('nobody starts while a volume that may hold data has not been read', () => {
  expect(firstVerdict([data(1, 1), { down: true }]).command).toBeUndefined();
  expect(firstVerdict([nothing, { noPod: true }]).command).toBeUndefined();
  expect(firstVerdict([nothing, { down: true, unbound: true }]).command.gate.first).toBe('db-1');
});

test('a kept volume counts even if the spec now asks for fewer instances', () => {
  expect(firstVerdict([data(1, 1), data(2, 1)], { spec: { instances: 1 } }).command.gate).toEqual({ first: 'db-2' });
});

test.each([
  ['ForeignVolumes', [data(1, 1), data(1, 1, { systemID: '8' })], {}],
  ['ForeignVolumes', [data(1, 1)], { systemID: '9' }],
  ['WrongVersion', [data(1, 1, { version: 16 })], {}],
  ['DataLost', [nothing, nothing], { systemID: '7' }],
  ['CannotStart', [data(1, 1), { report: { holds: 'unreadable', problem: 'no control file' } }], {}],
])('it refuses to start, with %s', (cause, states, status) => {
  const decision = firstVerdict(states, { status });
  expect(decision.problem).toEqual({ cause, stalled: true });
  expect(decision.command).toBeUndefined();
});

test('the others start only once the first leads', () => {
  const gate = { first: 'db-2' };
  expect(firstVerdict([data(1, 1), { member: { state: 'starting' } }], { gate }).command).toBeUndefined();
  expect(firstVerdict([data(1, 1), { primary: true }], { gate }).command.gate).toEqual({ open: true });
});
