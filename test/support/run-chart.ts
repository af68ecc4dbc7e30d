import { setImmediate } from 'node:timers/promises';
import { createActor, SimulatedClock } from 'xstate';
import { postgres } from '../../src/engines/postgres.ts';
import { runRules } from '../../src/machines/cluster/define-step.ts';

/**
 * Runs the real chart and rules on a world that stands still. Every command fails, and its back-off lets the next one
 * by, so this gives all that the operator would be willing to do in that world.
 */
export async function runChart(observation) {
  const commands = [];
  const ports = {
    observe: () => observation,
    runRules,
    runCommand: async ({ command }) => {
      commands.push(command);
      return { result: 'error', reason: 'the world stands still' };
    },
  };
  const actor = createActor(postgres.machine, { input: ports, clock: new SimulatedClock() });
  actor.subscribe({ error: () => undefined });
  actor.start();
  await setImmediate();
  const { status, error, context, value } = actor.getSnapshot();
  actor.stop();
  if (status === 'error') throw error;
  return { commands, state: context.state, value, step: context.decisions.lifecycle?.reason };
}
