import { deadlines, type StateConfig } from '../../cluster/chart-setup.ts';
import { due, holds, notDue, overdue, patiently } from '../../cluster/vocabulary.ts';
import { switchoverChart } from '../switchover/chart.ts';

const ACTIONS = ['beginSwitchover', 'switchover', 'scaleDown', 'restartReplica', 'restartPrimary'] as const;
export const UPDATES = [...ACTIONS, 'awaitMembers'] as const;

/** It stays here for as long as a member does not come back. Nothing else is taken down meanwhile. */
const awaitingMembers: StateConfig = {
  ...patiently('awaitingMembers', 'A member has not come back in'),
  always: [
    { guard: due(...ACTIONS), target: '#choosingUpdate' },
    { guard: holds('settled'), target: '#choosingUpdate' },
    {
      guard: holds('overdueWithNoPrimary'),
      target: '#Failed.overdue',
      actions: overdue('No primary for', deadlines.memberDeadline),
    },
  ],
};

const rollingUpdate: StateConfig = {
  initial: 'restartingReplica',
  states: {
    restartingReplica: {
      ...patiently('restarting'),
      always: { guard: notDue('restartReplica'), target: 'awaitingReturn' },
    },
    restartingPrimary: {
      ...patiently('restarting'),
      description: 'Only with no standby to hand over to, or to lower a limit that standbys must hold as high.',
      always: { guard: notDue('restartPrimary'), target: 'awaitingReturn' },
    },
    awaitingReturn: awaitingMembers,
  },
};

export const updatingChart: StateConfig = {
  initial: 'choosing',
  states: {
    choosing: {
      id: 'choosingUpdate',
      always: [
        { guard: due('switchover'), target: 'switchover' },
        { guard: due('beginSwitchover'), target: 'recordingSwitchover' },
        { guard: due('scaleDown'), target: 'scalingDown' },
        { guard: due('restartReplica'), target: 'rollingUpdate.restartingReplica' },
        { guard: due('restartPrimary'), target: 'rollingUpdate.restartingPrimary' },
        { guard: due('awaitMembers'), target: 'awaitingMembers' },
        { target: '#resuming' },
      ],
    },
    awaitingMembers,
    rollingUpdate,
    scalingDown: { ...patiently('scalingDown'), always: { guard: notDue('scaleDown'), target: 'choosing' } },
    recordingSwitchover: {
      ...patiently('beginningSwitchover'),
      always: { guard: notDue('beginSwitchover'), target: 'choosing' },
    },
    switchover: { ...switchoverChart, always: { guard: notDue('switchover'), target: 'choosing' } },
  },
};
