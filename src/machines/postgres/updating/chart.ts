import { EnsureResource } from '../../../actors/common/ensure-resource.ts';
import { RemoveResource } from '../../../actors/common/remove-resource.ts';
import { RemoveVolume } from '../../../actors/postgres/members/remove-volume.ts';
import { RestartInstance } from '../../../actors/postgres/members/restart-instance.ts';
import { RestartPostgres } from '../../../actors/postgres/members/restart-postgres.ts';
import { allow, defineStep } from '../../cluster/define-step.ts';
import { defineGuard, type Guard, opposite } from '../../cluster/guard.ts';
import type { Job } from '../../cluster/lifecycle.ts';
import { markOverdue, type StateConfig } from '../../cluster/setup.ts';
import { stepState } from '../../cluster/step-state.ts';
import { specIsAdmitted } from '../admission/guards.ts';
import { STALLED_AFTER_MS } from '../members/diagnosis.ts';
import { primaryOf } from '../members/health.ts';
import { repairs } from '../repairing/chart.ts';
import { recordingSwitchover, switchoverChart } from '../switchover/chart.ts';
import type { Context } from '../types.ts';
import { upgradeChart, upgradeHasWork } from '../upgrading/chart.ts';
import { dueChange, isSwitchoverUnderWay, mayBegin } from './due-change.ts';
import { isHealthy } from './one-at-a-time.ts';
import { awaitMembers, removeNext, restartNext } from './updating.ts';

const awaitingMembers = defineStep({
  name: 'awaitingMembers',
  region: 'lifecycle',
  description: 'Waits until every member is up. Nothing else is taken down meanwhile.',
  requires: specIsAdmitted,
  deadline: { afterMs: STALLED_AFTER_MS, reason: 'A member has not come back in' },
  rules: [...repairs, allow({ awaitMembers })],
});

const restarting = defineStep({
  name: 'restarting',
  region: 'lifecycle',
  description: 'Restarts one member, once the primary has confirmed that the others follow it.',
  deadline: { afterMs: STALLED_AFTER_MS },
  rules: [allow({ restartNext }, EnsureResource, RestartInstance, RestartPostgres)],
});

const scalingDown = defineStep({
  name: 'scalingDown',
  region: 'lifecycle',
  description: 'Removes a replica that the spec no longer asks for, and deletes its volume.',
  deadline: { afterMs: STALLED_AFTER_MS },
  rules: [allow({ removeNext }, RemoveVolume, RemoveResource)],
});

const switchoverIsUnderWay = defineGuard('status records a switchover', ({ observation }: Context) =>
  isSwitchoverUnderWay(observation),
);
const primaryMustMove = defineGuard('another member must become the primary', ({ observation }: Context) =>
  mayBegin(observation, 'switchover', 'failover'),
);
const memberIsSurplus = defineGuard('the spec no longer asks for a member', ({ observation }: Context) =>
  mayBegin(observation, 'remove'),
);
const replicaMustRestart = defineGuard(
  'a replica runs an old template or settings',
  ({ observation }: Context) =>
    mayBegin(observation, 'restart') && dueChange(observation).instance !== primaryOf(observation),
);
const primaryMustRestart = defineGuard(
  'the primary must restart where it is',
  ({ observation }: Context) =>
    mayBegin(observation, 'restart', 'restartPostgres') && dueChange(observation).instance === primaryOf(observation),
);
const changeWaits = defineGuard(
  'a change waits for a member',
  ({ observation }: Context) => !!dueChange(observation).waits,
);

const toChanges = [
  { guard: upgradeHasWork, target: 'upgrade' },
  { guard: switchoverIsUnderWay, target: 'switchover' },
  { guard: primaryMustMove, target: recordingSwitchover.name },
  { guard: memberIsSurplus, target: scalingDown.name },
  { guard: replicaMustRestart, target: 'rollingUpdate.restartingReplica' },
  { guard: primaryMustRestart, target: 'rollingUpdate.restartingPrimary' },
];

const changeMayBegin = defineGuard('the next change may begin', (context) =>
  toChanges.some(({ guard }) => guard({ context })),
);
const isWanted = defineGuard(
  'a member must restart, step down, go or be upgraded',
  (context) => changeMayBegin({ context }) || changeWaits({ context }),
);
const allAreUp = defineGuard(
  'every member is up, and no change is left',
  (context: Context) =>
    !isWanted({ context }) &&
    context.observation.instances.every((instance) => isHealthy(context.observation, instance)),
);
const isOverdueWithNoPrimary = defineGuard(
  'it is overdue, and no primary serves',
  ({ overdue, observation }: Context) => !!overdue && !primaryOf(observation),
);

const awaitingMembersState = stepState(awaitingMembers, {
  always: [
    { guard: changeMayBegin, target: '#choosingUpdate' },
    { guard: allAreUp, target: '#choosingUpdate' },
    {
      guard: isOverdueWithNoPrimary,
      target: '#Failed.overdue',
      actions: markOverdue('No primary for', STALLED_AFTER_MS),
    },
  ],
});

/** A state lasts for as long as the guard that led to it holds. */
const until = (guard: Guard, phrase: string, target = 'choosing'): Pick<StateConfig, 'always'> => ({
  always: { guard: opposite(guard, phrase), target },
});

const chart: StateConfig = {
  initial: 'choosing',
  states: {
    choosing: {
      id: 'choosingUpdate',
      always: [
        ...toChanges,
        { guard: changeWaits, target: awaitingMembers.name },
        { guard: opposite(isWanted, 'no change is left'), target: '#resuming' },
      ],
    },
    [awaitingMembers.name]: awaitingMembersState,
    rollingUpdate: {
      initial: 'restartingReplica',
      states: {
        restartingReplica: stepState(
          restarting,
          until(replicaMustRestart, 'its restart is no longer due', 'awaitingReturn'),
        ),
        restartingPrimary: {
          ...stepState(restarting, until(primaryMustRestart, 'its restart is no longer due', 'awaitingReturn')),
          description: 'Only with no standby to hand over to, or to lower a limit that standbys must hold as high.',
        },
        awaitingReturn: awaitingMembersState,
      },
    },
    [scalingDown.name]: stepState(scalingDown, until(memberIsSurplus, 'the member has gone')),
    [recordingSwitchover.name]: stepState(recordingSwitchover, until(primaryMustMove, 'it is recorded, or not needed')),
    upgrade: { ...upgradeChart, ...until(upgradeHasWork, 'the upgrade has ended, or waits') },
    switchover: { ...switchoverChart, ...until(switchoverIsUnderWay, 'the switchover has ended') },
  },
};

export const updatingJob: Job = { isWanted, chart };
