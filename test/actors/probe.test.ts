import { expect, test } from 'vitest';
import { Probe } from '../../src/actors/postgres/members/probe.ts';
import { world } from '../support/world.ts';

const FOUND = { diskBytes: 2, usedBytes: 1, walBytes: 1, busy: false, volume: { holds: 'nothing' } };
const segment = (number) => `00000001000000000000000${number}`;

async function probeAfter(before, found, primary = {}) {
  const probe = { ...FOUND, unchangedSince: 1, ...before };
  const observation = world({ instances: { 'db-1': { primary: true, ...primary }, 'db-2': { probe } } });
  const run = async () => JSON.stringify({ ...FOUND, ...found });
  return (await Probe.run({ instance: 'db-2', readVolume: true }, { observation, run })).probed.probe;
}

test('a member whose replay advances does not stand still, but one that goes back and forth does', async () => {
  const atFive = { replaying: segment(5) };
  expect((await probeAfter(atFive, { replaying: segment(6) })).unchangedSince).toBeGreaterThan(1);
  for (const found of [atFive, { replaying: segment(4) }, {}])
    expect(await probeAfter(atFive, found)).toMatchObject({ unchangedSince: 1, ...atFive });
});

test("the wait for a new primary's first checkpoint does not count against a member", async () => {
  const promoted = { member: { checkpoint_after_promote: false } };
  expect((await probeAfter({}, {}, promoted)).unchangedSince).toBeGreaterThan(1);
});
