import type { State } from '../../api/postgres/cluster-status.ts';
import { deadlines, type StateConfig } from './chart-setup.ts';
import type { Fact, Phase, StepName } from './chart-types.ts';
import { step } from './step.ts';

// The words that the lifecycle's charts are written in.

export const holds = (fact: Fact): { type: 'holds'; params: Fact } => ({ type: 'holds', params: fact });
export const lacks = (fact: Fact): { type: 'lacks'; params: Fact } => ({ type: 'lacks', params: fact });
export const due = (...phases: Phase[]): { type: 'due'; params: Phase[] } => ({ type: 'due', params: phases });
export const notDue = (...phases: Phase[]): { type: 'notDue'; params: Phase[] } => ({ type: 'notDue', params: phases });

export const become = (state: State): { type: 'become'; params: State } => ({ type: 'become', params: state });

export function overdue(what: string, afterMs: number): { type: 'markOverdue'; params: string } {
  return { type: 'markOverdue', params: `${what} ${afterMs / 60_000} minutes` };
}

/** A step that lasts until a transition leaves it. */
export const working = (name: StepName): StateConfig => step(name, { region: 'lifecycle' });

/** The same, but past its deadline the cluster is Stalled. It keeps trying. */
export function patiently(name: StepName, what = 'No progress in'): StateConfig {
  return {
    ...working(name),
    exit: 'clearOverdue',
    after: { memberDeadline: { actions: [overdue(what, deadlines.memberDeadline), 'observe'] } },
  };
}

/** A step that goes on to `next` when its rules have nothing left to say. */
export function finishing(name: StepName, next: string): StateConfig {
  return { ...step(name, { region: 'lifecycle', whenNothingIsLeft: 'done' }), onDone: next };
}
