import { type Arrow, arrowsWithin } from './arrows.ts';
import type { Graph } from './types.ts';

const aliasOf = (id: string): string => id.replaceAll('.', '_');
const indent = (lines: string[]): string[] => lines.map((line) => `  ${line}`);

function arrowLines(graph: Graph, parent: string, { source, target, labels, alsoFrom }: Arrow): string[] {
  const others = alsoFrom.map((id) => graph.nodes[id]?.name).join(', ');
  const label = labels.join(' or ') + (others && `<br>(also from ${others})`);
  const from = source === parent ? `${aliasOf(parent)}_any` : aliasOf(source);
  return [
    ...(source === parent ? [`state "any of these" as ${from}`] : []),
    `${from} --> ${aliasOf(target)}${label && `: ${label}`}`,
  ];
}

function stateLines(graph: Graph, id: string, withSteps: boolean): string[] {
  const node = graph.nodes[id];
  if (!node) return [];
  const declaration = `state "${node.name}" as ${aliasOf(id)}`;
  if (!node.initial || (node.step && !withSteps)) return [declaration];
  const inside = [
    ...node.children.flatMap((child) => stateLines(graph, child, withSteps)),
    `[*] --> ${aliasOf(node.initial)}`,
    ...arrowsWithin(graph, id).flatMap((arrow) => arrowLines(graph, id, arrow)),
  ];
  return [`${declaration} {`, ...indent(inside), '}'];
}

export interface MermaidOptions {
  regions?: string[];
  /** Also draws the sub-states of each step. */
  steps?: boolean;
}

export function mermaidOf(graph: Graph, { regions = graph.regions, steps = false }: MermaidOptions = {}): string {
  return ['stateDiagram-v2', ...indent(regions.flatMap((region) => stateLines(graph, region, steps))), ''].join('\n');
}
