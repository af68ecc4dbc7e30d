import { deadlines, type StateConfig } from '../../cluster/chart-setup.ts';
import { finishing, overdue, working } from '../../cluster/vocabulary.ts';

/** Entered when status records a switchover. After a restart, the steps that are done already fall through. */
export const switchoverChart: StateConfig = {
  initial: 'preparingCandidate',
  exit: 'clearOverdue',
  after: {
    switchoverDeadline: {
      target: '.abandoning',
      actions: overdue('No switchover within', deadlines.switchoverDeadline),
    },
  },
  states: {
    preparingCandidate: finishing('preparingCandidate', 'requesting'),
    requesting: finishing('requestingSwitchover', 'confirming'),
    confirming: finishing('confirmingSwitchover', 'ending'),
    ending: working('endingSwitchover'),
    abandoning: working('abandoningSwitchover'),
  },
};
