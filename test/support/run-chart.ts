import { setImmediate } from 'node:timers/promises';
import { createActor, SimulatedClock } from 'xstate';
import { clusterMachine } from '../../src/machines/cluster/cluster-machine.ts';
import { stepCommands } from '../../src/machines/cluster/step-commands.ts';
import { holds } from '../../src/machines/postgres/facts.ts';
import { verdicts } from '../../src/machines/postgres/index.ts';
import { phaseOf } from '../../src/machines/postgres/phase.ts';

/**
 * Runs the real chart and rules on a world that stands still. Every command fails, and its back-off lets the next one
 * by, so this gives all that the operator would be willing to do in that world.
 */
export async function runChart(observation) {
  const commands = [];
  const ports = {
    holds,
    phase: phaseOf,
    observe: () => observation,
    verdicts: (step, situation) => {
      const found = verdicts(step, situation);
      const stray = found.find(({ command }) => command && !stepCommands[step].includes(command.type));
      if (stray) throw new Error(`${stray.rule} wants ${stray.command.type}, which ${step} does not allow`);
      return found;
    },
    perform: async ({ command }) => {
      commands.push(command);
      return { result: 'error', reason: 'the world stands still' };
    },
  };
  const actor = createActor(clusterMachine, { input: ports, clock: new SimulatedClock() });
  actor.subscribe({ error: () => undefined });
  actor.start();
  await setImmediate();
  const { status, error, context, value } = actor.getSnapshot();
  actor.stop();
  if (status === 'error') throw error;
  return { commands, state: context.state, value, step: context.decisions.lifecycle?.reason };
}
