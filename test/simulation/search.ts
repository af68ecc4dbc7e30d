import { expect, test } from 'vitest';
import { run } from './run.ts';
import { scenarios } from './scenarios.ts';

const firstSeed = Number(process.env.FAULTS_SEED);
const count = Number(process.env.FAULTS_COUNT || 2000);

test(`every scenario keeps data safe through ${count} faults`, async () => {
  const failures = [];
  let struck = 0;
  for (let seed = firstSeed; struck < count && failures.length < 20; seed++) {
    for (const [name, scenario] of Object.entries(scenarios)) {
      try {
        const { endState, faultsStruck } = await run({ name, ...scenario }, { seed, faults: true });
        expect(endState.status.state).toBe('Running');
        struck += faultsStruck;
      } catch (error) {
        failures.push(`SIMULATION_SEEDS=${seed} npx vitest run --project simulation -t "${name} keeps data safe"`);
        console.log(`FAILED with seed ${seed}, ${name}: ${error.message}`);
      }
    }
    console.log(`Seeds ${firstSeed} to ${seed}: ${struck} faults, ${failures.length} failures`);
  }
  expect(failures).toEqual([]);
});
