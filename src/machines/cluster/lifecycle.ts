import { PAUSE_MODES } from '../../api/common/pause.ts';
import { pausedChart } from '../postgres/pausing/chart.ts';
import { rebuildingChart, REBUILDS } from '../postgres/rebuilding/chart.ts';
import { RESTORES, restoringChart } from '../postgres/restoring/chart.ts';
import { UPDATES, updatingChart } from '../postgres/updating/chart.ts';
import { deadlines, type StateConfig } from './chart-setup.ts';
import { become, due, finishing, holds, lacks, notDue, overdue, working } from './vocabulary.ts';

const toDeleting = { guard: holds('deleting'), target: '#Deleting' };
const toPaused = { guard: due(...PAUSE_MODES), target: '#Paused' };
const toRestoring = { guard: due(...RESTORES), target: '#Restoring' };
const toRebuilding = { guard: due(...REBUILDS), target: '#Rebuilding' };
const toUpdating = { guard: due(...UPDATES), target: '#Updating' };
const toBlocked = { guard: holds('blocked'), target: '#Failed.blocked' };

/** These interrupt any wait. */
const toWork = [toDeleting, toPaused, toRestoring, toRebuilding, toUpdating];

export const lifecycle: StateConfig = {
  initial: 'resuming',
  states: {
    resuming: {
      id: 'resuming',
      description: 'Finds its place from what is observed, never from a saved snapshot.',
      always: [...toWork, { guard: holds('established'), target: 'Running' }, { target: 'Creating' }],
    },
    Creating: {
      ...working('tending'),
      entry: become('Creating'),
      always: [...toWork, toBlocked, { guard: holds('complete'), target: 'Running' }],
      after: {
        creationDeadline: {
          guard: lacks('serving'),
          target: '#Failed.overdue',
          actions: overdue('No primary after', deadlines.creationDeadline),
        },
      },
    },
    Restoring: {
      ...restoringChart,
      id: 'Restoring',
      entry: become('Restoring'),
      always: [toDeleting, { guard: notDue(...RESTORES), target: 'resuming' }],
    },
    Running: {
      entry: become('Running'),
      initial: 'serving',
      always: [...toWork, toBlocked],
      states: {
        serving: { ...working('tending'), always: { guard: lacks('serving'), target: 'awaitingFailover' } },
        awaitingFailover: {
          ...working('tending'),
          description: 'Patroni elects the next primary. Howdah only repairs and explains.',
          always: { guard: holds('serving'), target: 'serving' },
          after: {
            failoverDeadline: {
              target: '#Failed.overdue',
              actions: overdue('No primary for', deadlines.failoverDeadline),
            },
          },
        },
      },
    },
    Updating: {
      ...updatingChart,
      id: 'Updating',
      entry: become('Updating'),
      always: [toDeleting, toPaused, toRestoring, toRebuilding],
    },
    Rebuilding: {
      ...rebuildingChart,
      id: 'Rebuilding',
      entry: become('Rebuilding'),
      always: [toDeleting, { guard: notDue(...REBUILDS), target: 'resuming' }],
    },
    Paused: {
      ...pausedChart,
      id: 'Paused',
      entry: become('Paused'),
      always: [toDeleting, { guard: notDue(...PAUSE_MODES), target: 'resuming' }],
    },
    Failed: {
      id: 'Failed',
      description: 'Repairs go on here, and it is left by itself once the cause is gone.',
      entry: become('Failed'),
      initial: 'blocked',
      always: toWork,
      states: {
        blocked: { ...working('tending'), always: { guard: lacks('blocked'), target: '#resuming' } },
        overdue: {
          ...working('tending'),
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
        stopping: { ...finishing('stopping', 'purging'), after: { shutdownDeadline: 'purging' } },
        purging: { ...finishing('purging', 'vacating'), after: { purgeDeadline: 'abandoningPurge' } },
        abandoningPurge: finishing('abandoningPurge', 'vacating'),
        vacating: { ...finishing('vacating', 'releasing'), after: { vacateDeadline: 'abandoningHosts' } },
        abandoningHosts: finishing('abandoningHosts', 'releasing'),
        releasing: working('releasing'),
      },
    },
  },
};
