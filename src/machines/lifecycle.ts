import type { State } from '../api/cluster-status.ts';
import { deadlines, type StateConfig } from './chart-setup.ts';
import type { Fact, StepName } from './chart-types.ts';
import { step } from './step.ts';

export const holds = (fact: Fact): { type: 'holds'; params: Fact } => ({ type: 'holds', params: fact });
export const lacks = (fact: Fact): { type: 'lacks'; params: Fact } => ({ type: 'lacks', params: fact });

const become = (state: State): { type: 'become'; params: State } => ({ type: 'become', params: state });
const working = (name: StepName): StateConfig => step(name, { region: 'lifecycle' });
const finishing = (name: StepName): StateConfig => step(name, { region: 'lifecycle', whenNothingIsLeft: 'done' });

const toDeleting = { guard: holds('deleting'), target: '#Deleting' };
const toBlocked = { guard: holds('blocked'), target: '#Failed.blocked' };

function giveUp(what: string, afterMs: number): { target: string; actions: { type: 'markOverdue'; params: string } } {
  return { target: '#Failed.overdue', actions: { type: 'markOverdue', params: `${what} ${afterMs / 60_000} minutes` } };
}

export const lifecycle: StateConfig = {
  initial: 'resuming',
  states: {
    resuming: {
      id: 'resuming',
      description: 'Finds its place from what is observed, never from a saved snapshot.',
      always: [toDeleting, { guard: holds('established'), target: 'Running' }, { target: 'Creating' }],
    },
    Creating: {
      ...working('starting'),
      entry: become('Creating'),
      always: [toDeleting, toBlocked, { guard: holds('complete'), target: 'Running' }],
      after: {
        creationDeadline: { ...giveUp('No primary after', deadlines.creationDeadline), guard: lacks('serving') },
      },
    },
    Running: {
      entry: become('Running'),
      initial: 'serving',
      always: [toDeleting, toBlocked],
      states: {
        serving: { ...working('serving'), always: { guard: lacks('serving'), target: 'awaitingFailover' } },
        awaitingFailover: {
          ...working('serving'),
          description: 'Patroni elects the next primary. Howdah only repairs and explains.',
          always: { guard: holds('serving'), target: 'serving' },
          after: { failoverDeadline: giveUp('No primary for', deadlines.failoverDeadline) },
        },
      },
    },
    Failed: {
      id: 'Failed',
      description: 'Repairs go on here, and it is left by itself once the cause is gone.',
      entry: become('Failed'),
      initial: 'blocked',
      always: toDeleting,
      states: {
        blocked: { ...working('starting'), always: { guard: lacks('blocked'), target: '#resuming' } },
        overdue: {
          ...working('starting'),
          exit: 'clearOverdue',
          always: [
            { guard: holds('serving'), target: '#resuming' },
            { guard: holds('edited'), target: '#resuming' },
          ],
        },
      },
    },
    Deleting: {
      id: 'Deleting',
      entry: become('Deleting'),
      initial: 'stopping',
      states: {
        // A pod on a dead node never ends, and must not hold the deletion.
        stopping: { ...finishing('stopping'), onDone: 'releasing', after: { shutdownDeadline: 'releasing' } },
        releasing: working('releasing'),
      },
    },
  },
};
