import { chart, type StateConfig } from './chart-setup.ts';
import { holds, lifecycle } from './lifecycle.ts';
import { reporting, step } from './step.ts';

/** A region that repairs whatever the lifecycle is doing, until the cluster is deleted. */
function repairs(region: 'upkeep' | 'routing'): StateConfig {
  return {
    initial: 'repairing',
    states: {
      repairing: { ...step(region, { region }), always: { guard: holds('deleting'), target: 'stopped' } },
      stopped: { entry: { type: 'rest', params: region } },
    },
  };
}

const watching: StateConfig = {
  initial: 'watching',
  states: {
    watching: {
      on: { CHANGED: { actions: 'observe' }, OBSERVED: { target: 'watching', reenter: true } },
      after: { lookAgain: { actions: 'observe' } },
    },
  },
};

export const clusterMachine = chart.createMachine({
  id: 'cluster',
  type: 'parallel',
  context: ({ input: ports }) => ({
    ports,
    observation: ports.observe(),
    state: 'Creating',
    decisions: {},
    setbacks: {},
  }),
  states: { watch: watching, upkeep: repairs('upkeep'), routing: repairs('routing'), lifecycle, reporting },
});
