import { isDeepStrictEqual } from 'node:util';
import { assign, enqueueActions, fromPromise, type PromiseActorLogic, setup } from 'xstate';
import type { CommandType, Outcome } from '../../actors/postgres/commands.ts';
import type { State } from '../../api/postgres/cluster-status.ts';
import { MINUTE, SECOND } from '../../lib/time.ts';
import { afterOutcome, type Choice, choose } from './backoff.ts';
import {
  type ChartContext,
  type ChartEvent,
  type Fact,
  LOOK_AGAIN_MS,
  type Phase,
  type Ports,
  type Region,
  type StepName,
} from './chart-types.ts';
import { stepCommands } from './step-commands.ts';

export const deadlines = {
  actorDeadline: 30 * SECOND,
  creationDeadline: 10 * MINUTE,
  failoverDeadline: 2 * MINUTE,
  switchoverDeadline: 2 * MINUTE,
  memberDeadline: 5 * MINUTE,
  shutdownDeadline: 45 * SECOND,
  vacateDeadline: MINUTE,
  purgeDeadline: 60 * MINUTE,
  lookAgain: LOOK_AGAIN_MS,
  /** A quiet cluster is looked at this often, which is most of what a large fleet costs. */
  rest: 15 * SECOND,
  /** Changes that come together share one write of status. */
  gather: 150,
};

type CommandActor = PromiseActorLogic<Outcome, { context: ChartContext; region: Region }>;

const commandActor: CommandActor = fromPromise(({ input: { context, region }, signal }) => {
  const { command, reason = '' } = context.decisions[region] ?? {};
  if (!command) throw new Error(`${region} invoked an actor with no command`);
  return context.ports.perform({ command, reason, region, situation: context }, signal);
});

function wakeDelay(region: Region): (args: { context: ChartContext }) => number {
  // XState fires a delay of more than 24 days at once.
  return ({ context }) =>
    Math.min((context.decisions[region]?.until ?? Infinity) - context.observation.now, 60 * MINUTE);
}

interface Place {
  step: StepName;
  region: Region;
}

function choiceAt({ step, region }: Place, context: ChartContext): Choice {
  return choose(context.ports.verdicts(step, context), region, context.setbacks, context.observation.now);
}

function isNews(choice: Choice, region: Region, { decisions, setbacks }: ChartContext): boolean {
  return !isDeepStrictEqual(choice, { decision: decisions[region], setbacks });
}

export const chart = setup({
  types: { context: {} as ChartContext, events: {} as ChartEvent, input: {} as Ports },
  actors: Object.fromEntries(
    Object.values(stepCommands).flatMap((types) => types.map((type) => [type, commandActor])),
  ) as Record<string, CommandActor>,
  delays: {
    ...deadlines,
    rest: ({ context: { observation } }) => Math.min(deadlines.rest, observation.store.leaseExpires - observation.now),
    lifecycleWake: wakeDelay('lifecycle'),
    hostsWake: wakeDelay('hosts'),
    upkeepWake: wakeDelay('upkeep'),
    routingWake: wakeDelay('routing'),
    checkingWake: wakeDelay('checking'),
    operationsWake: wakeDelay('operations'),
    accessWake: wakeDelay('access'),
    archivingWake: wakeDelay('archiving'),
    backupsWake: wakeDelay('backups'),
    drillsWake: wakeDelay('drills'),
    reportingWake: wakeDelay('reporting'),
  },
  guards: {
    holds: ({ context }, fact: Fact) => context.ports.holds(fact, context),
    lacks: ({ context }, fact: Fact) => !context.ports.holds(fact, context),
    due: ({ context }, phases: Phase[]) => phases.some((phase) => phase === context.phase),
    notDue: ({ context }, phases: Phase[]) => phases.every((phase) => phase !== context.phase),
    blind: ({ context }) => !context.observation.current,
    news: ({ context }, place: Place) =>
      !context.observation.current || isNews(choiceAt(place, context), place.region, context),
    chose: ({ context }, { region, type }: { region: Region; type: CommandType }) =>
      context.decisions[region]?.command?.type === type,
    backingOff: ({ context }, region: Region) => !!context.decisions[region]?.backingOff,
    mustWait: ({ context }, region: Region) => !!context.decisions[region],
  },
  actions: {
    observe: enqueueActions(({ context, enqueue }) => {
      const observation = context.ports.observe();
      // An edit may be the cure, so it ends every back-off.
      const edited = observation.resource.metadata.generation !== context.observation.resource.metadata.generation;
      enqueue.assign({
        observation,
        phase: context.ports.phase(observation),
        setbacks: edited ? {} : context.setbacks,
      });
      enqueue.raise({ type: 'OBSERVED' });
    }),
    decide: enqueueActions(({ context, enqueue }, place: Place) => {
      if (!context.observation.current) return;
      const { region } = place;
      const { decision, setbacks } = choiceAt(place, context);
      // Each event costs a walk of the whole chart.
      if (!decision && region !== 'lifecycle' && !isNews({ decision, setbacks }, region, context)) return;
      enqueue.assign({ decisions: { ...context.decisions, [region]: decision }, setbacks });
      if (region !== 'reporting') enqueue.raise({ type: 'DECIDED' });
    }),
    settle: assign(({ context }, { region, outcome }: { region: Region; outcome: Outcome }) => {
      const command = context.decisions[region]?.command;
      return command
        ? { setbacks: afterOutcome(context.setbacks, region, command, outcome, context.observation.now) }
        : {};
    }),
    rest: assign(({ context }, region: Region) => ({
      decisions: { ...context.decisions, [region]: undefined },
      setbacks: choose([], region, context.setbacks, 0).setbacks,
    })),
    become: assign((_, state: State) => ({ state })),
    markOverdue: assign(({ context }, reason: string) => ({
      overdue: {
        reason,
        waitedFor: context.decisions.lifecycle?.reason,
        generation: context.observation.resource.metadata.generation,
      },
    })),
    clearOverdue: assign({ overdue: undefined }),
  },
});

export type StateConfig = Parameters<typeof chart.createStateConfig>[0];
