import type { AnyActor, CommonOutcome } from '../../actors/common/actor.ts';
import { SECOND } from '../../lib/time.ts';
import { withDeadline } from './deadline.ts';
import { actorsOf, type Step } from './define-step.ts';
import { defineGuard, type Guard, isCacheStale, opposite } from './guard.ts';
import { type ChartContext, choiceOf, decisionChanged, delays, markOverdue, type StateConfig } from './setup.ts';
import type { Region } from './types.ts';

const TOO_SLOW: CommonOutcome = { result: 'error', reason: `it took more than ${delays.actorDeadline / SECOND} s` };

/**
 * XState's work grows with the square of the regions that move at once, so the others stay put unless their decision
 * would change. A guard sees the decisions from before the observation, and these two need the new ones.
 */
const ALWAYS_DECIDING: Region[] = ['lifecycle', 'operations'];

/** A state for each of the step's actors, which leads to `next` however the command ends. */
function actorStates(step: Step, next: string): Record<string, StateConfig> {
  const { region } = step;
  const stateOf = (actor: AnyActor): StateConfig => ({
    meta: { actor },
    invoke: {
      src: 'runCommand',
      input: ({ context }) => ({ context, region, actor }),
      onDone: {
        target: next,
        actions: ['observe', { type: 'recordOutcome', params: ({ event }) => ({ region, outcome: event.output }) }],
      },
    },
    after: {
      actorDeadline: {
        target: next,
        actions: ['observe', { type: 'recordOutcome', params: { region, outcome: TOO_SLOW } }],
      },
    },
  });
  return Object.fromEntries(actorsOf(step).map((actor) => [actor.type, stateOf(actor)]));
}

/** The arrows to the actor that the rules chose, or to the back-off of that command. */
function toCommands(step: Step): { guard: Guard; target: string }[] {
  const { region } = step;
  return [
    ...actorsOf(step).map(({ type }) => ({
      guard: defineGuard('a rule chose it', ({ decisions }) => decisions[region]?.command?.type === type),
      target: type,
    })),
    {
      guard: defineGuard('its command is backing off', ({ decisions }) => !!decisions[region]?.backingOff),
      target: 'backingOff',
    },
  ];
}

function onObservation(step: Step): StateConfig['on'] {
  const guard = defineGuard('the decision has changed', (common) => {
    const context = common as ChartContext;
    return !context.observation.current || decisionChanged(choiceOf(step, context), step.region, context);
  });
  return { OBSERVED: { guard: ALWAYS_DECIDING.includes(step.region) ? undefined : guard, target: 'deciding' } };
}

function withItsDeadline(state: StateConfig, { name, deadline }: Step, onDeadline?: string): StateConfig {
  if (!deadline) return state;
  const { afterMs, reason = 'No progress in' } = deadline;
  return onDeadline
    ? withDeadline(state, name, afterMs, onDeadline)
    : withDeadline({ ...state, exit: 'clearOverdue' }, name, afterMs, {
        actions: [markOverdue(reason, afterMs), 'observe'],
      });
}

/** The ways out of a step. */
interface Exits extends Pick<StateConfig, 'always'> {
  /** Where to go when its rules have nothing left to say. Without it, the step is then idle. */
  onDone?: string;
  onDeadline?: string;
}

/**
 * The shape of every step: the rules decide, and the chart either invokes that command's actor or waits,
 * for the world to change, for a time that the rule named, or for a back-off to end.
 */
export function stepState(step: Step, { always, onDone, onDeadline }: Exits = {}): StateConfig {
  const { region, description, requires } = step;
  const on = onObservation(step);
  const wait: StateConfig = { on, after: { [`${region}Wake`]: { target: 'deciding', actions: 'observe' as const } } };
  const mustWait = defineGuard('a rule says to wait', ({ decisions }) => !!decisions[region]);
  const state: StateConfig = {
    description,
    always,
    onDone,
    initial: 'deciding',
    meta: { step },
    states: {
      deciding: {
        entry: { type: 'decide', params: step },
        always: [
          { guard: isCacheStale, target: 'cacheIsStale' },
          ...(requires ? [{ guard: opposite(requires, `not until ${requires.phrase}`), target: 'suspended' }] : []),
          ...toCommands(step),
          { guard: mustWait, target: 'waiting' },
          { guard: opposite(mustWait, 'nothing is left to do'), target: onDone ? 'done' : 'idle' },
        ],
      },
      ...actorStates(step, 'deciding'),
      waiting: wait,
      backingOff: wait,
      cacheIsStale: {
        description: 'A watch is broken, so nothing is known and nothing is done.',
        on: { OBSERVED: 'deciding' },
      },
      ...(requires && { suspended: { on: { OBSERVED: { guard: requires, target: 'deciding' } } } }),
      ...(onDone ? { done: { type: 'final' } } : { idle: { on } }),
    },
  };
  return withItsDeadline(state, step, onDeadline);
}

/** Status follows the other regions' decisions, a moment behind, so that a burst of them is one write. */
export function reportingState(step: Step): StateConfig {
  const mustWait = defineGuard('a rule says to wait', ({ decisions }) => !!decisions.reporting);
  const on = { OBSERVED: 'gathering', DECIDED: 'gathering' };
  const after = { reportingWake: { target: 'gathering', actions: 'observe' } } as const;
  return {
    description: step.description,
    initial: 'gathering',
    states: {
      idle: { on },
      gathering: { after: { gather: 'deciding' } },
      deciding: {
        entry: { type: 'decide', params: step },
        always: [
          { guard: isCacheStale, target: 'idle' },
          ...toCommands(step),
          { guard: mustWait, target: 'waiting' },
          { guard: opposite(mustWait, 'status is up to date'), target: 'idle' },
        ],
      },
      ...actorStates(step, 'gathering'),
      waiting: { on, after },
      backingOff: { after },
    },
  };
}
