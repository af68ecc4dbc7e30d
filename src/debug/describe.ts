import type { ActorRefFrom, SnapshotFrom, StateValue } from 'xstate';
import type { Engine } from '../engines/engine.ts';
import { engineFor } from '../engines/engines.ts';
import type { ClusterMachine } from '../machines/cluster/cluster-machine.ts';
import type { CommonContext } from '../machines/cluster/types.ts';
import { describePause, pendingMaintenance, stepOf, worstProblem } from '../machines/common/status/step-text.ts';
import type { Graph } from '../machines/graph/types.ts';
import type { DecisionView, HoldView, MemberView, Summary, TimerView } from './views.ts';

export type ClusterActor = ActorRefFrom<ClusterMachine>;
export type ClusterSnapshot = SnapshotFrom<ClusterMachine>;

export const engineIn = ({ observation }: CommonContext): Engine => engineFor(observation.resource.kind);

const MAX_TEXT = 900;

/** Reasons quote other programs' errors, which have no limit. A copy, since a slice would keep the whole alive. */
export const brief = (text: string): string =>
  text.length > MAX_TEXT ? structuredClone(`${text.slice(0, MAX_TEXT)}…`) : text;

export function summaryOf(context: CommonContext): Summary {
  const { state, observation } = context;
  if (!observation.current) {
    const step = 'A watch is broken, so nothing is known and nothing is done';
    return { state, step, problem: { cause: 'Blind', stalled: false } };
  }
  const found = worstProblem(engineIn(context).status, context);
  const problem = found && { cause: found.cause, stalled: found.stalled };
  return { state, step: brief(stepOf(engineIn(context).status, context, found)), problem };
}

export function decisionsOf({ decisions }: CommonContext): DecisionView[] {
  return Object.entries(decisions).flatMap(([region, decision]) =>
    decision ? [{ region, rule: decision.rule, reason: brief(decision.reason), command: decision.command?.type }] : [],
  );
}

/** No rule speaks of these, since the chart never reaches the steps that they hold back. */
export function holdsOf(context: CommonContext): HoldView[] {
  const { state, observation } = context;
  if (!observation.current || state === 'Deleting') return [];
  const { status } = engineIn(context);
  const pause = observation.pause && describePause(status, context, observation.pause);
  const window = pendingMaintenance(status, observation);
  return [
    ...(pause ? [{ by: 'pause' as const, reason: brief(pause) }] : []),
    ...(window ? [{ by: 'window' as const, reason: brief(window) }] : []),
  ];
}

/** The graph's own strings are handed out, so that a thousand timelines share them. */
export function activeIn(graph: Graph, value: StateValue | undefined, path = ''): string[] {
  if (typeof value === 'string') return [graph.nodes[path + value]?.id ?? path + value];
  return Object.entries(value ?? {}).flatMap(([name, inner]) => activeIn(graph, inner, `${path}${name}.`));
}

const timerOwners = new Map<string, Pick<TimerView, 'node' | 'name'>>();

function ownerOf(actor: ClusterActor, event: string): Pick<TimerView, 'node' | 'name'> | undefined {
  const [, name, stateID] = timerOwners.has(event) ? [] : (/^xstate\.after\.([^.]+)\.(.+)$/.exec(event) ?? []);
  if (name && stateID) {
    const { path } = actor.getSnapshot().machine.getStateNodeById(stateID);
    timerOwners.set(event, { node: path.join('.'), name });
  }
  return timerOwners.get(event);
}

/** Read from XState's scheduler, so that a countdown is the very timer that will fire. */
export function timersOf(actor: ClusterActor): TimerView[] {
  const timers = Object.values(actor.system.getSnapshot()._scheduledEvents).flatMap(({ event, startedAt, delay }) => {
    const owner = ownerOf(actor, event.type);
    return owner ? [{ node: owner.node, name: owner.name, from: startedAt, until: startedAt + delay }] : [];
  });
  // A wait for which the rule named no time has a timer only for form's sake. What ends it is the next observation.
  const untimed = Object.entries(actor.getSnapshot().context.decisions).flatMap(([region, decision]) =>
    Number.isFinite(decision?.until) ? [] : `${region}Wake`,
  );
  const nextObservation = timers.find(({ name }) => name === 'observeAgain' || name === 'rest');
  return timers.map((timer) =>
    nextObservation && untimed.includes(timer.name) ? { ...nextObservation, node: timer.node } : timer,
  );
}

export const membersOf = (context: CommonContext): MemberView[] => engineIn(context).membersOf(context.observation);
