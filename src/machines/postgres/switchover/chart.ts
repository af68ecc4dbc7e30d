import { WriteOperation } from '../../../actors/common/write-run.ts';
import { WriteStatus } from '../../../actors/common/write-status.ts';
import { Failover } from '../../../actors/postgres/patroni/failover.ts';
import { ReportUnheldPoolers } from '../../../actors/postgres/patroni/report-unheld-poolers.ts';
import { Switchover } from '../../../actors/postgres/patroni/switchover.ts';
import { WithdrawSwitchover } from '../../../actors/postgres/patroni/withdraw-switchover.ts';
import { MINUTE } from '../../../lib/time.ts';
import { withDeadline } from '../../cluster/deadline.ts';
import { allow, defineStep } from '../../cluster/define-step.ts';
import { markOverdue, type StateConfig } from '../../cluster/setup.ts';
import { stepState } from '../../cluster/step-state.ts';
import { STALLED_AFTER_MS } from '../../common/diagnosis/problems.ts';
import {
  abandonSwitchover,
  awaitNewPrimary,
  beginSwitchover,
  endSwitchover,
  prepareCandidate,
  reportUnheldPoolers,
  requestSwitchover,
  withdrawSwitchover,
} from './switchover.ts';

const SWITCHOVER_DEADLINE_MS = 2 * MINUTE;

export const recordingSwitchover = defineStep({
  name: 'recordingSwitchover',
  region: 'lifecycle',
  description: 'Chooses the next primary, and records that in status.',
  deadline: { afterMs: STALLED_AFTER_MS },
  rules: [allow({ beginSwitchover }, WriteStatus)],
});

const preparingCandidate = defineStep({
  name: 'preparingCandidate',
  region: 'lifecycle',
  description: 'Waits until the next primary streams, and is a synchronous standby.',
  rules: [allow({ prepareCandidate }, WriteStatus)],
});

const requesting = defineStep({
  name: 'requesting',
  region: 'lifecycle',
  description: 'Asks Patroni to move the primary. Howdah never promotes by itself.',
  rules: [allow({ prepareCandidate }, WriteStatus), allow({ requestSwitchover }, Switchover, Failover)],
});

const confirming = defineStep({
  name: 'confirming',
  region: 'lifecycle',
  description: 'Waits until the new primary takes writes.',
  rules: [allow({ awaitNewPrimary })],
});

const ending = defineStep({
  name: 'ending',
  region: 'lifecycle',
  description: 'Takes the finished switchover out of status.',
  rules: [allow({ reportUnheldPoolers }, ReportUnheldPoolers), allow({ endSwitchover }, WriteStatus)],
});

const withdrawing = defineStep({
  name: 'withdrawing',
  region: 'lifecycle',
  description: 'Takes the request back from Patroni, and makes sure that it is not being acted on.',
  rules: [allow({ withdrawSwitchover }, WithdrawSwitchover)],
});

const abandoning = defineStep({
  name: 'abandoning',
  region: 'lifecycle',
  description: 'Fails the operation that asked for the switchover, or notes that a change is held up.',
  rules: [allow({ abandonSwitchover }, WriteOperation, WriteStatus)],
});

const steps: StateConfig = {
  initial: preparingCandidate.name,
  exit: 'clearOverdue',
  states: {
    [preparingCandidate.name]: stepState(preparingCandidate, { onDone: requesting.name }),
    [requesting.name]: stepState(requesting, { onDone: confirming.name }),
    [confirming.name]: stepState(confirming, { onDone: ending.name }),
    [ending.name]: stepState(ending),
    [withdrawing.name]: stepState(withdrawing, { onDone: abandoning.name }),
    [abandoning.name]: stepState(abandoning),
  },
};

/** Entered when status records a switchover. After a restart, the steps that are done already fall through. */
export const switchoverChart = withDeadline(steps, 'switchover', SWITCHOVER_DEADLINE_MS, {
  target: `.${withdrawing.name}`,
  actions: markOverdue('No switchover within', SWITCHOVER_DEADLINE_MS),
});
