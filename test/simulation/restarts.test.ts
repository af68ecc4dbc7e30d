import { expect, test } from 'vitest';
import { run } from './run.ts';
import { scenarios } from './scenarios.ts';

test.each(Object.keys(scenarios))('%s ends the same if the operator dies after each write', async (name) => {
  const scenario = { name, ...scenarios[name] };
  const undisturbed = await run(scenario);
  const restarted = await run(scenario, { mortal: true });
  expect(restarted.operatorStarts).toBeGreaterThan(3);
  expect(restarted.endState).toEqual(undisturbed.endState);
});
