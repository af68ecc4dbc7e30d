import type { CommandType, Outcome } from '../../actors/postgres/commands.ts';
import { deadlines, type StateConfig } from './chart-setup.ts';
import type { ChartContext, Region, StepName } from './chart-types.ts';
import { stepCommands } from './step-commands.ts';

const TOO_SLOW: Outcome = { result: 'error', reason: `it took more than ${deadlines.actorDeadline / 1000} s` };

/**
 * XState's work grows with the square of the regions that move at once, so the others stay put unless their decision
 * would change. A guard sees the decisions from before the look, and these two need the new ones.
 */
const ALWAYS_DECIDING: Region[] = ['lifecycle', 'operations'];

function acting(type: CommandType, region: Region, next: string): StateConfig {
  return {
    invoke: {
      src: type,
      input: ({ context }: { context: ChartContext }) => ({ context, region }),
      onDone: {
        target: next,
        actions: ['observe', { type: 'settle', params: ({ event }) => ({ region, outcome: event.output }) }],
      },
    },
    after: {
      actorDeadline: { target: next, actions: ['observe', { type: 'settle', params: { region, outcome: TOO_SLOW } }] },
    },
  };
}

export interface StepOptions {
  region: Region;
  /** `idle` waits for more to do. `done` is final, so that the step's parent moves on. */
  whenNothingIsLeft?: 'idle' | 'done';
}

/**
 * The shape of every step: the rules decide, and the chart either invokes that command's actor or waits,
 * for the world to change, for a time that the rule named, or for a back-off to end.
 */
export function step(name: StepName, { region, whenNothingIsLeft = 'idle' }: StepOptions): StateConfig {
  const commands: readonly CommandType[] = stepCommands[name];
  const guard = ALWAYS_DECIDING.includes(region)
    ? undefined
    : { type: 'news' as const, params: { step: name, region } };
  const lookAgain = { OBSERVED: { guard, target: 'deciding' } };
  const wait: StateConfig = {
    on: lookAgain,
    after: { [`${region}Wake`]: { target: 'deciding', actions: 'observe' as const } },
  };
  return {
    initial: 'deciding',
    meta: { step: name },
    states: {
      deciding: {
        entry: { type: 'decide', params: { step: name, region } },
        always: [
          { guard: 'blind', target: 'blind' },
          ...commands.map((type) => ({ guard: { type: 'chose' as const, params: { region, type } }, target: type })),
          { guard: { type: 'backingOff', params: region }, target: 'backingOff' },
          { guard: { type: 'mustWait', params: region }, target: 'waiting' },
          { target: whenNothingIsLeft },
        ],
      },
      ...Object.fromEntries(commands.map((type) => [type, acting(type, region, 'deciding')])),
      waiting: wait,
      backingOff: wait,
      blind: {
        description: 'A watch is broken, so nothing is known and nothing is done.',
        on: { OBSERVED: 'deciding' },
      },
      [whenNothingIsLeft]: whenNothingIsLeft === 'done' ? { type: 'final' } : { on: lookAgain },
    },
  };
}

/** Status follows the other regions' decisions, a moment behind, so that a burst of them is one write. */
export const reporting: StateConfig = {
  initial: 'gathering',
  states: {
    idle: { on: { OBSERVED: 'gathering', DECIDED: 'gathering' } },
    gathering: { after: { gather: 'deciding' } },
    deciding: {
      entry: { type: 'decide', params: { step: 'reporting', region: 'reporting' } },
      always: [
        { guard: 'blind', target: 'idle' },
        { guard: { type: 'chose', params: { region: 'reporting', type: 'WriteStatus' } }, target: 'WriteStatus' },
        { guard: { type: 'backingOff', params: 'reporting' }, target: 'backingOff' },
        { target: 'idle' },
      ],
    },
    WriteStatus: acting('WriteStatus', 'reporting', 'gathering'),
    backingOff: { after: { reportingWake: { target: 'gathering', actions: 'observe' } } },
  },
};
