import { PAUSE_MODES } from '../../../api/common/pause.ts';
import type { StateConfig } from '../../cluster/chart-setup.ts';
import { due, finishing, notDue, working } from '../../cluster/vocabulary.ts';

export const pausedChart: StateConfig = {
  initial: 'choosing',
  states: {
    // With no pause left, the way out is the parent's.
    choosing: { always: PAUSE_MODES.map((mode) => ({ guard: due(mode), target: mode })) },
    reconcile: { ...working('settingFailover'), always: { guard: notDue('reconcile'), target: 'choosing' } },
    maintenance: { ...working('settingFailover'), always: { guard: notDue('maintenance'), target: 'choosing' } },
    hibernate: {
      initial: 'turningFailoverOn',
      always: { guard: notDue('hibernate'), target: 'choosing' },
      states: {
        // A paused Patroni neither stops PostgreSQL nor starts it again.
        turningFailoverOn: finishing('settingFailover', 'stoppingReplicas'),
        stoppingReplicas: finishing('stoppingReplicas', 'stoppingPrimary'),
        stoppingPrimary: finishing('stoppingPrimary', 'asleep'),
        asleep: working('stoppingPrimary'),
      },
    },
  },
};
