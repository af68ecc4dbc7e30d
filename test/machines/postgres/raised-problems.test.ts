import { expect, test } from 'vitest';
import { REGIONS } from '../../../src/machines/cluster/types.ts';
import { stalled } from '../../../src/machines/common/decisions.ts';
import { worstProblem } from '../../../src/machines/common/status/step-text.ts';
import { statusParts } from '../../../src/machines/postgres/status/parts.ts';
import { world } from '../../support/world.ts';

const observation = world({ spec: { instances: 1 }, instances: { 'db-1': { primary: true } } });
const causeWith = (more) =>
  worstProblem(statusParts, { state: 'Running', observation, decisions: {}, backoffs: {}, ...more })?.cause;

test.each(REGIONS.filter((region) => region !== 'reporting'))('status shows a problem from a rule in %s', (region) => {
  expect(causeWith({ decisions: { [region]: stalled('Trouble', 'It needs a person') } })).toBe('Trouble');
});

test('a probe that fails is no problem of the cluster', () => {
  const failed = { region: 'checking', reason: 'It timed out', problem: { cause: 'CommandFailed', stalled: false } };
  expect(causeWith({ backoffs: { probe: failed } })).toBeUndefined();
});
