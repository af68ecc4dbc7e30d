import type { Graph, GraphEdge } from './types.ts';

/** This many states with the same way out share one arrow. */
const SHARED_FROM = 3;

/** What is drawn for one or more edges. */
export interface Arrow {
  /** The enclosing state itself, for a transition that may be taken from any of its children. */
  source: string;
  target: string;
  labels: string[];
  edges: number[];
  /** Other states that have the same transition. */
  alsoFrom: string[];
}

export const isWithin = (id: string, ancestor: string): boolean => id === ancestor || id.startsWith(`${ancestor}.`);

/** The edges among one state's children. One that starts or ends deeper is moved up to the child that holds that end. */
function edgesWithin({ nodes, edges }: Graph, parent: string): GraphEdge[] {
  const childHolding = (id: string): string | undefined => nodes[parent]?.children.find((child) => isWithin(id, child));
  return edges.flatMap((edge) => {
    const [source, target] = [edge.source === parent ? parent : childHolding(edge.source), childHolding(edge.target)];
    return source && target && source !== target ? [{ ...edge, source, target }] : [];
  });
}

/**
 * The arrows among one state's children. A way out that many of them share, such as a deletion, is drawn from the
 * first alone, or it would bury the rest. Edges in `keep` are drawn regardless.
 */
export function arrowsWithin(graph: Graph, parent: string, keep: readonly number[] = []): Arrow[] {
  const edges = edgesWithin(graph, parent);
  const arrows = new Map<string, Arrow>();
  for (const edge of edges) {
    const { id, source, target, label } = edge;
    const alike = edges.filter((other) => other.target === target && other.label === label);
    const sources = [...new Set(alike.map((other) => other.source))];
    const isShared = !graph.nodes[parent]?.step && sources.length >= SHARED_FROM;
    if (isShared && source !== sources[0] && !keep.includes(id)) continue;
    const arrow = arrows.get(`${source} ${target}`) ?? { source, target, labels: [], edges: [], alsoFrom: [] };
    arrows.set(`${source} ${target}`, arrow);
    arrow.edges.push(id);
    if (label && !arrow.labels.includes(label)) arrow.labels.push(label);
    if (isShared && source === sources[0]) arrow.alsoFrom = sources.slice(1);
  }
  return [...arrows.values()];
}
