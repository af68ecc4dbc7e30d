import { isDeepStrictEqual } from 'node:util';
import { assign, enqueueActions, fromPromise, setup } from 'xstate';
import type { AnyActor, Command, CommonOutcome } from '../../actors/common/actor.ts';
import type { State } from '../../api/common/states.ts';
import { MINUTE, SECOND } from '../../lib/time.ts';
import type { CommonObservation } from '../../observe/common/observation.ts';
import { afterOutcome, type Choice, choose, lastReasonOf } from './backoff.ts';
import type { Step } from './define-step.ts';
import { type ChartEvent, type CommonContext, type Region, REGIONS, type RuleDecision } from './types.ts';

export interface Invocation {
  command: Command;
  actor: AnyActor;
  region: Region;
  reason: string;
  context: CommonContext;
}

/** All that the chart learns of the world, or does to it, goes through these. */
export interface Ports {
  observe(): CommonObservation;
  runRules(step: Step, context: CommonContext): RuleDecision[];
  /** Never rejects. */
  runCommand(invocation: Invocation, signal: AbortSignal): Promise<CommonOutcome>;
}

export interface ChartContext extends CommonContext {
  ports: Ports;
}

export const delays = {
  actorDeadline: 30 * SECOND,
  /** Some things come with time alone, such as a lock that expires. */
  observeAgain: 5 * SECOND,
  /** A quiet cluster is observed this often until it has settled. */
  rest: 15 * SECOND,
  /** Changes that come together share one write of status. */
  gather: 150,
};

/** Timers do not follow a clock that is set, and one of more than 24 days fires at once. */
export const LONGEST_WAIT_MS = 60 * MINUTE;

const wakeDelays = Object.fromEntries(
  REGIONS.map((region) => [
    `${region}Wake`,
    ({ context }: { context: ChartContext }): number =>
      Math.min((context.decisions[region]?.until ?? Infinity) - context.observation.now, LONGEST_WAIT_MS),
  ]),
) as Record<`${Region}Wake`, (args: { context: ChartContext }) => number>;

const runCommand = fromPromise<CommonOutcome, { context: ChartContext; region: Region; actor: AnyActor }>(
  ({ input: { context, region, actor }, signal }) => {
    const { command, reason = '' } = context.decisions[region] ?? {};
    if (!command) throw new Error(`${region} invoked an actor with no command`);
    return context.ports.runCommand({ command, actor, reason, region, context }, signal);
  },
);

export function choiceOf(step: Step, context: ChartContext): Choice {
  return choose(context.ports.runRules(step, context), step.region, context.backoffs, context.observation.now);
}

export function decisionChanged(choice: Choice, region: Region, { decisions, backoffs }: ChartContext): boolean {
  return !isDeepStrictEqual(choice, { decision: decisions[region], backoffs });
}

export const chart = setup({
  types: { context: {} as ChartContext, events: {} as ChartEvent, input: {} as Ports },
  actors: { runCommand },
  delays: {
    ...delays,
    ...wakeDelays,
    // A dead node hangs the commands of many clusters at once, and their timeouts must not all come together too.
    actorDeadline: () => delays.actorDeadline * (1 + Math.random() / 3),
    deadline: ({ context: { deadline, observation } }) =>
      deadline ? Math.max(Date.parse(deadline.since) + deadline.afterMs - observation.now, 0) : 0,
  },
  actions: {
    startDeadline: assign(({ context }, { name, afterMs }: { name: string; afterMs: number }) => {
      const { inheritedDeadline: inherited, observation } = context;
      const goesOn = inherited?.name === name && inherited.since === observation.deadline?.since;
      const since = goesOn ? inherited.since : new Date(observation.now).toISOString();
      return { deadline: { name, since, afterMs, isRunning: true }, inheritedDeadline: goesOn ? undefined : inherited };
    }),
    stopDeadline: assign(({ context: { deadline } }) => ({ deadline: deadline && { ...deadline, isRunning: false } })),
    observe: enqueueActions(({ context, enqueue }) => {
      const observation = context.ports.observe();
      // An edit may be the cure, so it ends every back-off.
      const edited = observation.resource.metadata.generation !== context.observation.resource.metadata.generation;
      enqueue.assign({ observation, backoffs: edited ? {} : context.backoffs });
      enqueue.raise({ type: 'OBSERVED' });
    }),
    decide: enqueueActions(({ context, enqueue }, step: Step) => {
      if (!context.observation.current) return;
      const { region } = step;
      const { decision, backoffs } = choiceOf(step, context);
      // Each event costs a walk of the whole chart.
      if (!decision && region !== 'lifecycle' && !decisionChanged({ decision, backoffs }, region, context)) return;
      enqueue.assign({ decisions: { ...context.decisions, [region]: decision }, backoffs });
      if (region !== 'reporting') enqueue.raise({ type: 'DECIDED' });
    }),
    recordOutcome: assign(({ context }, { region, outcome }: { region: Region; outcome: CommonOutcome }) => {
      const command = context.decisions[region]?.command;
      return command
        ? { backoffs: afterOutcome(context.backoffs, region, command, outcome, context.observation.now) }
        : {};
    }),
    clearDecision: assign(({ context }, region: Region) => ({
      decisions: { ...context.decisions, [region]: undefined },
      backoffs: choose([], region, context.backoffs, 0).backoffs,
    })),
    become: assign((_, state: State) => ({ state })),
    markOverdue: assign(({ context }, reason: string) => ({
      overdue: {
        reason,
        waitedFor: lastReasonOf(context, 'lifecycle'),
        generation: context.observation.resource.metadata.generation,
      },
    })),
    clearOverdue: assign({ overdue: undefined }),
  },
});

export type StateConfig = Parameters<typeof chart.createStateConfig>[0];

/** An action that says, for example, "No primary for 2 minutes". */
export function markOverdue(what: string, afterMs: number): { type: 'markOverdue'; params: string } {
  return { type: 'markOverdue', params: `${what} ${afterMs / MINUTE} minutes` };
}
