import type { AnyStateMachine, AnyStateNode, AnyTransitionDefinition } from 'xstate';
import type { AnyActor } from '../../actors/common/actor.ts';
import { MINUTE, SECOND } from '../../lib/time.ts';
import type { Step } from '../cluster/define-step.ts';
import type { Guard } from '../cluster/guard.ts';
import { delays } from '../cluster/setup.ts';
import type { Graph, GraphEdge, GraphNode } from './types.ts';

const namedDelays: Partial<Record<string, number>> = delays;

const idOf = ({ path }: AnyStateNode): string => path.join('.');

function lengthOf(delay: string, { meta }: AnyStateNode): number | undefined {
  return delay === 'deadline' ? (meta as { deadlineMs: number }).deadlineMs : namedDelays[delay];
}

function triggerInWords(transition: AnyTransitionDefinition): string {
  if ('delay' in transition) {
    const ms = lengthOf(String(transition.delay), transition.source);
    if (ms === undefined) return 'its time has come';
    return ms < MINUTE ? `after ${ms / SECOND} s` : `after ${ms / MINUTE} min`;
  }
  return transition.eventType.startsWith('xstate.done') ? 'it is done' : transition.eventType;
}

function labelOf(transition: AnyTransitionDefinition): string {
  return [triggerInWords(transition), (transition.guard as Guard | undefined)?.phrase].filter(Boolean).join(', ');
}

function describe(node: AnyStateNode): GraphNode {
  const [initial] = node.initial.target;
  const { step, actor } = (node.meta ?? {}) as { step?: Step; actor?: AnyActor };
  return {
    id: idOf(node),
    name: node.key,
    parent: node.path.slice(0, -1).join('.'),
    children: Object.values(node.states).map(idOf),
    initial: initial && idOf(initial),
    final: node.type === 'final',
    description: node.description,
    step: step?.name,
    actor: actor?.type,
    deadlines: Object.keys(node.config.after ?? {}).flatMap((delay) => {
      const ms = lengthOf(delay, node);
      return ms === undefined ? [] : [{ name: delay, ms }];
    }),
  };
}

function descendants(node: AnyStateNode): AnyStateNode[] {
  return Object.values(node.states).flatMap((child) => [child, ...descendants(child)]);
}

export interface MachineGraph {
  graph: Graph;
  /** The edge for each of the machine's transitions that has a target. */
  edgeOf: ReadonlyMap<AnyTransitionDefinition, GraphEdge>;
}

/** Not XState's toDirectedGraph, which leaves out `always`, and so most of this chart. */
export function graphOf({ root }: AnyStateMachine): MachineGraph {
  const states = descendants(root);
  const transitions = states.flatMap((node) => [...(node.always ?? []), ...[...node.transitions.values()].flat()]);
  const edgeOf = new Map(
    transitions.flatMap((transition, id): [AnyTransitionDefinition, GraphEdge][] => {
      const target = transition.target?.[0];
      if (!target) return [];
      return [[transition, { id, source: idOf(transition.source), target: idOf(target), label: labelOf(transition) }]];
    }),
  );
  const nodes = Object.fromEntries(states.map((node) => [idOf(node), describe(node)]));
  return { graph: { regions: Object.keys(root.states), nodes, edges: [...edgeOf.values()] }, edgeOf };
}
