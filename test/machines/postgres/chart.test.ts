import { expect, test } from 'vitest';
import { postgres } from '../../../src/engines/postgres.ts';
import { REGIONS } from '../../../src/machines/cluster/types.ts';
import { runChart } from '../../support/run-chart.ts';
import { decide, STEPS, world } from '../../support/world.ts';

const pair = { 'db-1': { primary: true }, 'db-2': {} };
const status = { firstReadyAt: '2030-01-01T00:00:00Z', systemID: '7', dataID: '7' };

test('every arrow between steps says in words when it is taken', () => {
  const { nodes, edges } = postgres.graph;
  const between = edges.filter(
    ({ source }) => !nodes[nodes[source].parent]?.step && !/^(watch|reporting)/.test(source),
  );
  expect(between.length).toBeGreaterThan(100);
  expect(between.filter(({ label }) => !/^[a-z]+( [-\w',]+){2,}$/.test(label))).toEqual([]);
});

test('every step has a name of its own, and stands in the region that it names', () => {
  const names = STEPS.map(({ name }) => name);
  expect(names.filter((name, index) => names.indexOf(name) !== index)).toEqual([]);
  const regionOf = (name) => STEPS.find((step) => step.name === name).region;
  const steps = Object.values(postgres.graph.nodes).filter(({ step }) => step);
  expect(steps.filter(({ id, step }) => id.split('.')[0] !== regionOf(step))).toEqual([]);
});

test('a first start is a state', async () => {
  const nothing = { report: { holds: 'nothing' } };
  const { value, commands } = await runChart(world({ instances: { 'db-1': nothing, 'db-2': nothing }, gate: {} }));
  expect(Object.keys(value.lifecycle.Creating)).toEqual(['firstStart']);
  expect(commands).toContainEqual(expect.objectContaining({ type: 'SetGate' }));
});

test('an invalid spec is a state, in which nothing is changed', async () => {
  const { value, commands } = await runChart({
    ...world({ instances: pair, status }),
    invalid: 'spec.port: too large',
  });
  expect(value).toMatchObject({
    upkeep: { working: { invalidSpec: 'waiting' } },
    lifecycle: { Running: { serving: 'suspended' } },
  });
  expect(commands).toEqual([]);
});

test.each(REGIONS.filter((region) => region !== 'reporting'))(
  'a command that keeps failing in %s reaches status',
  (region) => {
    const failing = { region, type: 'Probe', reason: 'it broke', problem: { cause: 'CommandFails', stalled: false } };
    for (const decisions of [{}, { lifecycle: { rule: 'rule', reason: 'Waiting for something else' } }]) {
      const [{ command }] = decide('reporting', world({ instances: pair, status }), {
        decisions,
        backoffs: { failing },
      });
      expect(command.changes.step).toContain('it broke');
    }
  },
);
