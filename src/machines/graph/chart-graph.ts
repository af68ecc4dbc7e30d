import type { AnyStateNode, AnyTransitionDefinition } from 'xstate';
import { deadlines } from '../cluster/chart-setup.ts';
import { clusterMachine } from '../cluster/cluster-machine.ts';
import type { Graph, GraphEdge, GraphNode } from './types.ts';

const fixedDelays: Partial<Record<string, number>> = deadlines;

const idOf = ({ path }: AnyStateNode): string => path.join('.');

function guardInWords(guard: unknown): string {
  if (typeof guard === 'string') return guard;
  const { type, params } = guard as { type: string; params: unknown };
  const named = [params].flat().filter((each) => typeof each === 'string');
  // A long list of phases would be wider than the states that it joins.
  const subject = named.length > 3 ? `${named[0]} +${named.length - 1}` : named.join(' | ');
  const words: Partial<Record<string, string>> = {
    holds: subject,
    lacks: `not ${subject}`,
    due: `${subject} due`,
    notDue: `no ${subject} due`,
    chose: 'chosen',
  };
  return words[type] ?? type;
}

function triggerInWords(transition: AnyTransitionDefinition): string {
  if ('delay' in transition) {
    const ms = fixedDelays[String(transition.delay)];
    if (ms === undefined) return 'on time';
    return ms < 60_000 ? `after ${ms / 1000} s` : `after ${ms / 60_000} min`;
  }
  return transition.eventType.startsWith('xstate.done') ? 'done' : transition.eventType;
}

function labelOf(transition: AnyTransitionDefinition): string {
  return [triggerInWords(transition), transition.guard ? guardInWords(transition.guard) : '']
    .filter(Boolean)
    .join(', ');
}

function describe(node: AnyStateNode): GraphNode {
  const [initial, actor] = [node.initial.target[0], node.invoke[0]?.src];
  return {
    id: idOf(node),
    name: node.key,
    parent: node.path.slice(0, -1).join('.'),
    children: Object.values(node.states).map(idOf),
    initial: initial && idOf(initial),
    final: node.type === 'final',
    description: node.description,
    step: (node.meta as { step?: string } | undefined)?.step,
    actor: typeof actor === 'string' ? actor : undefined,
    deadlines: Object.keys(node.config.after ?? {}).flatMap((name) => {
      const ms = fixedDelays[name];
      return ms === undefined ? [] : [{ name, ms }];
    }),
  };
}

function descendants(node: AnyStateNode): AnyStateNode[] {
  return Object.values(node.states).flatMap((child) => [child, ...descendants(child)]);
}

// Not XState's toDirectedGraph, which leaves out `always`, and so most of this chart.
const states = descendants(clusterMachine.root);
const transitions = states.flatMap((node) => [...(node.always ?? []), ...[...node.transitions.values()].flat()]);

/** The edge for each of the machine's transitions that has a target. */
export const edgeOf: ReadonlyMap<AnyTransitionDefinition, GraphEdge> = new Map(
  transitions.flatMap((transition, id) => {
    const target = transition.target?.[0];
    if (!target) return [];
    return [[transition, { id, source: idOf(transition.source), target: idOf(target), label: labelOf(transition) }]];
  }),
);

/** The cluster machine, read from its own definition. */
export const chartGraph: Graph = {
  regions: Object.keys(clusterMachine.root.states),
  nodes: Object.fromEntries(states.map((node) => [idOf(node), describe(node)])),
  edges: [...edgeOf.values()],
};
