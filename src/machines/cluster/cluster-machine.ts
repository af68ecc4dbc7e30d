import type { Step } from './define-step.ts';
import type { Guard } from './guard.ts';
import { type LifecycleParts, lifecycleState } from './lifecycle.ts';
import { type RegionParts, regionState } from './region.ts';
import { chart, type ChartContext, delays, LONGEST_WAIT_MS, type StateConfig } from './setup.ts';
import { reportingState } from './step-state.ts';
import type { Region } from './types.ts';

/** What an engine gives the chart. The chart itself knows lifecycles, and no database. */
export interface ChartParts extends LifecycleParts {
  /** Those that work beside the lifecycle. Within one observation, they decide in this order. */
  beforeLifecycle: Partial<Record<Region, RegionParts>>;
  afterLifecycle: Partial<Record<Region, RegionParts>>;
  reporting: Step;
  /** Nothing is under way, so the cluster may be observed less often. */
  isQuiet: Guard;
  /** Nor will time alone change anything, before the observation's next deadline. */
  isSettled: Guard;
}

function watchState(isQuiet: Guard): StateConfig {
  return {
    initial: 'watching',
    states: {
      watching: {
        on: { CHANGED: { actions: 'observe' }, OBSERVED: { target: 'watching', reenter: true } },
        always: { guard: isQuiet, target: 'resting' },
        after: { observeAgain: { actions: 'observe' } },
      },
      resting: {
        tags: 'resting',
        on: { CHANGED: { actions: 'observe' }, OBSERVED: 'watching', DECIDED: 'watching' },
        after: { rest: { actions: 'observe' } },
      },
    },
  };
}

function regionStates(regions: Partial<Record<Region, RegionParts>>): Record<string, StateConfig> {
  return Object.fromEntries(Object.entries(regions).map(([name, parts]) => [name, regionState(name as Region, parts)]));
}

// oxlint-disable-next-line typescript/explicit-function-return-type -- XState infers a type that cannot be written out
export function clusterMachine(parts: ChartParts) {
  const rest = ({ context }: { context: ChartContext }): number => {
    const { now, nextDeadline } = context.observation;
    return Math.min(parts.isSettled({ context }) ? LONGEST_WAIT_MS : delays.rest, nextDeadline.at - now);
  };
  return chart
    .createMachine({
      id: 'cluster',
      type: 'parallel',
      // Guards that disagree would otherwise spin, and take every other cluster's machine with them.
      options: { maxIterations: 500 },
      context: ({ input: ports }) => {
        const observation = ports.observe();
        return {
          ports,
          observation,
          state: 'Creating',
          decisions: {},
          backoffs: {},
          inheritedDeadline: observation.deadline,
        };
      },
      states: {
        watch: watchState(parts.isQuiet),
        ...regionStates(parts.beforeLifecycle),
        lifecycle: lifecycleState(parts),
        ...regionStates(parts.afterLifecycle),
        reporting: reportingState(parts.reporting),
      },
    })
    .provide({ delays: { rest } });
}

export type ClusterMachine = ReturnType<typeof clusterMachine>;
