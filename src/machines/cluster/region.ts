import type { Step } from './define-step.ts';
import { isDeleting, isPaused, isResumed } from './guard.ts';
import type { StateConfig } from './setup.ts';
import { stepState } from './step-state.ts';
import type { Region } from './types.ts';

export interface RegionParts {
  working: StateConfig;
  /** Without these, the region does nothing then. */
  whilePaused?: Step;
  whileDeleting?: Step;
}

/** A region that works beside the lifecycle, until the cluster is paused or deleted. */
export function regionState(region: Region, { working, whilePaused, whileDeleting }: RegionParts): StateConfig {
  const stateOf = (step?: Step): StateConfig =>
    step ? stepState(step) : { entry: { type: 'clearDecision', params: region } };
  const toDeleting = { guard: isDeleting, target: 'deleting' };
  return {
    initial: 'working',
    states: {
      working: { ...working, always: [toDeleting, { guard: isPaused, target: 'paused' }] },
      paused: { ...stateOf(whilePaused), always: [toDeleting, { guard: isResumed, target: 'working' }] },
      deleting: stateOf(whileDeleting),
    },
  };
}
