import type { State } from '../../api/common/states.ts';
import { MINUTE } from '../../lib/time.ts';
import { withDeadline } from './deadline.ts';
import type { Step } from './define-step.ts';
import { defineGuard, type Guard, isDeleting, isPaused, isResumed, opposite } from './guard.ts';
import { markOverdue, type StateConfig } from './setup.ts';
import { stepState } from './step-state.ts';

const CREATION_DEADLINE_MS = 10 * MINUTE;
const FAILOVER_DEADLINE_MS = 2 * MINUTE;

/** A child chart, and when the lifecycle enters it. */
export interface Job {
  isWanted: Guard;
  chart: StateConfig;
}

/** What an engine gives the lifecycle. */
export interface LifecycleParts {
  isServing: Guard;
  /** It has been Running before. */
  isEstablished: Guard;
  /** A new cluster serves, and has all that its spec asks for. */
  isComplete: Guard;
  /** It does not serve, and will not without a change. */
  isBlocked: Guard;
  /** Runs whenever no job does, in Failed too. */
  repairing: Step;
  creating: StateConfig;
  restoring?: Job;
  rebuilding: Job;
  /** Its chart leaves for `#resuming` by itself, once the members are back. */
  updating: Job;
  paused: StateConfig;
  deleting: StateConfig;
}

const isEdited = defineGuard(
  'the spec was edited',
  ({ observation, overdue }) => overdue?.generation !== observation.resource.metadata.generation,
);

const topState = (state: State, config: StateConfig): StateConfig => ({
  ...config,
  id: state,
  entry: [{ type: 'become', params: state }, ...[config.entry ?? []].flat()],
});

export function lifecycleState(parts: LifecycleParts): StateConfig {
  const { isServing, isEstablished, isComplete, isBlocked, repairing, rebuilding, updating } = parts;
  const restoring = parts.restoring ?? { isWanted: defineGuard('a restore is wanted', () => false), chart: {} };
  const isNotServing = opposite(isServing, 'no primary serves');
  const toDeleting = { guard: isDeleting, target: '#Deleting' };
  const toPaused = { guard: isPaused, target: '#Paused' };
  const toRestoring = { guard: restoring.isWanted, target: '#Restoring' };
  const toRebuilding = { guard: rebuilding.isWanted, target: '#Rebuilding' };
  const toFailed = { guard: isBlocked, target: '#Failed.blocked' };
  const resumeWhen = (guard: Guard): { guard: Guard; target: string } => ({ guard, target: '#resuming' });
  // In order of priority. They interrupt any wait, and each job gives way to those before it.
  const toJobs = [toDeleting, toPaused, toRestoring, toRebuilding, { guard: updating.isWanted, target: '#Updating' }];

  return {
    initial: 'resuming',
    states: {
      resuming: {
        id: 'resuming',
        description: 'Finds its place from what is observed, never from a saved snapshot.',
        always: [
          ...toJobs,
          { guard: isEstablished, target: 'Running' },
          { guard: opposite(isEstablished, 'it has never been running'), target: 'Creating' },
        ],
      },
      Creating: topState(
        'Creating',
        withDeadline(
          { ...parts.creating, always: [...toJobs, toFailed, { guard: isComplete, target: 'Running' }] },
          'creation',
          CREATION_DEADLINE_MS,
          {
            guard: isNotServing,
            target: '#Failed.overdue',
            actions: markOverdue('No primary after', CREATION_DEADLINE_MS),
          },
        ),
      ),
      Restoring: topState('Restoring', {
        ...restoring.chart,
        always: [toDeleting, toPaused, resumeWhen(opposite(restoring.isWanted, 'the restore has ended'))],
      }),
      Running: topState('Running', {
        initial: 'serving',
        always: [...toJobs, toFailed],
        states: {
          serving: stepState(repairing, { always: { guard: isNotServing, target: 'awaitingFailover' } }),
          awaitingFailover: withDeadline(
            {
              ...stepState(repairing, { always: { guard: isServing, target: 'serving' } }),
              description: 'The members elect the next primary. Howdah only repairs and explains.',
            },
            'failover',
            FAILOVER_DEADLINE_MS,
            { target: '#Failed.overdue', actions: markOverdue('No primary for', FAILOVER_DEADLINE_MS) },
          ),
        },
      }),
      Updating: topState('Updating', { ...updating.chart, always: [toDeleting, toPaused, toRestoring, toRebuilding] }),
      Rebuilding: topState('Rebuilding', {
        ...rebuilding.chart,
        always: [toDeleting, toPaused, toRestoring, resumeWhen(opposite(rebuilding.isWanted, 'no rebuild can go on'))],
      }),
      Paused: topState('Paused', { ...parts.paused, always: [toDeleting, resumeWhen(isResumed)] }),
      Failed: topState('Failed', {
        description: 'Repairs go on here, and it is left by itself once the cause is gone.',
        initial: 'blocked',
        always: toJobs,
        states: {
          blocked: stepState(repairing, { always: resumeWhen(opposite(isBlocked, 'the cause is gone')) }),
          overdue: {
            ...stepState(repairing, { always: [resumeWhen(isServing), resumeWhen(isEdited)] }),
            exit: 'clearOverdue',
          },
        },
      }),
      Deleting: topState('Deleting', parts.deleting),
    },
  };
}
