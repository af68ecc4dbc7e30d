import type { CommonInstance } from '../../../observe/common/instance.ts';
import type { CommonObservation } from '../../../observe/common/observation.ts';
import type { Step } from '../../cluster/define-step.ts';
import { defineGuard, type Guard, opposite } from '../../cluster/guard.ts';
import type { Job } from '../../cluster/lifecycle.ts';
import { markOverdue, type StateConfig } from '../../cluster/setup.ts';
import { stepState } from '../../cluster/step-state.ts';
import { STALLED_AFTER_MS } from '../diagnosis/problems.ts';
import { isSteadilyUp, type Members } from '../members.ts';
import { type DueChange, isKindDue } from './due-change.ts';

/** What an engine gives the chart of an update. */
interface UpdatingParts<I extends CommonInstance> {
  members: Members<I>;
  dueChange(observation: CommonObservation<I>): DueChange<I>;
  awaitingMembers: Step;
  restarting: Step;
  scalingDown: Step;
  movingPrimary: Step;
  /** Child charts of its own, which come before any change. */
  jobs?: Record<string, Job & { ends: string }>;
}

/** A state lasts for as long as the guard that led to it holds. */
const until = (guard: Guard, phrase: string, target = 'choosing'): Pick<StateConfig, 'always'> => ({
  always: { guard: opposite(guard, phrase), target },
});

export function updating<I extends CommonInstance>(parts: UpdatingParts<I>): Job {
  const { members, awaitingMembers, restarting, scalingDown, movingPrimary } = parts;
  const jobs = Object.entries(parts.jobs ?? {});
  const whenDue = (phrase: string, holds: (change: DueChange<I>, primary?: I) => boolean): Guard =>
    defineGuard<CommonObservation<I>>(phrase, ({ observation }) =>
      holds(parts.dueChange(observation), members.primaryOf(observation)),
    );
  const primaryMustMove = whenDue('another member must become the primary', (due) =>
    isKindDue(due, 'switchover', 'failover'),
  );
  const memberIsSurplus = whenDue('the spec no longer asks for a member', (due) => isKindDue(due, 'remove'));
  const replicaMustRestart = whenDue(
    'a replica runs an old template or settings',
    (due, primary) => isKindDue(due, 'restart') && due.instance !== primary,
  );
  const primaryMustRestart = whenDue(
    'the primary must restart where it is',
    (due, primary) => isKindDue(due, 'restart', 'restartServer') && due.instance === primary,
  );
  const changeWaits = whenDue('a change waits for a member', ({ waits }) => !!waits);
  const toChanges = [
    ...jobs.map(([target, { isWanted }]) => ({ guard: isWanted, target })),
    { guard: primaryMustMove, target: movingPrimary.name },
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
  const allAreUp = defineGuard<CommonObservation<I>>(
    'every member is up, and no change is left',
    (context) =>
      !isWanted({ context }) &&
      context.observation.instances.every((instance) => isSteadilyUp(members, context.observation, instance)),
  );
  const isOverdueWithNoPrimary = defineGuard<CommonObservation<I>>(
    'it is overdue, and no primary serves',
    ({ overdue, observation }) => !!overdue && !members.primaryOf(observation),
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
  const states: StateConfig['states'] = {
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
    [movingPrimary.name]: stepState(movingPrimary, until(primaryMustMove, 'it is recorded, or not needed')),
    ...Object.fromEntries(jobs.map(([name, job]) => [name, { ...job.chart, ...until(job.isWanted, job.ends) }])),
  };
  return { isWanted, chart: { initial: 'choosing', states } };
}
