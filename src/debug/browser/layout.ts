import ELK, { type ElkExtendedEdge, type ElkNode } from 'elkjs/lib/elk-api.js';
import { type Arrow, arrowsWithin } from '../../machines/graph/arrows.ts';
import type { Graph, GraphNode } from '../../machines/graph/types.ts';

export interface Size {
  width: number;
  height: number;
}

export interface LayoutRequest {
  graph: Graph;
  region: string;
  open: ReadonlySet<string>;
  /** Edges that must be drawn, even if they are shared. */
  keep: readonly number[];
  room: Size;
}

/** ELK hands back the fields that it does not know. */
export interface PlacedEdge extends ElkExtendedEdge {
  arrow: Arrow;
}

export const LINE_HEIGHT = 14;
/** The suffix of the mark that stands for "any state in here". */
export const ANY = '/any';

type Direction = 'RIGHT' | 'DOWN';

/** For the region, its children, and all below. Which of them suits the room depends on what is open. */
const DIRECTIONS: Direction[][] = [
  ['DOWN', 'RIGHT', 'DOWN'],
  ['DOWN', 'RIGHT', 'RIGHT'],
  ['RIGHT', 'RIGHT', 'DOWN'],
  ['RIGHT', 'RIGHT', 'RIGHT'],
];

/** A reader who knows the chart loses their place when it turns, so a later way must be this much larger. */
const WORTH_TURNING = 1.12;

const ruler = document.createElement('canvas').getContext('2d');
let engine: InstanceType<typeof ELK> | undefined;

function widthOf(text: string, font: string): number {
  if (!ruler) return text.length * 8;
  ruler.font = `${font} ${getComputedStyle(document.body).fontFamily}`;
  return Math.ceil(ruler.measureText(text).width);
}

function sizeOf({ name, children, step }: GraphNode, graph: Graph): Size {
  const width = widthOf(name, '600 14px') + 28;
  if (children.length === 0) return { width, height: 30 };
  // A step has room for its longest actor and a countdown, so that the chart holds still while it works.
  const actors = step ? children.map((id) => widthOf(graph.nodes[id]?.name ?? '', '500 12px') + 82) : [];
  return { width: Math.max(width + 12, 104, ...actors), height: 48 };
}

/** Each phrase begins a line, and a long one is wrapped between words. */
function linesOf({ labels, alsoFrom }: Arrow): string[] {
  const lines = labels
    .map((label, index) => (index > 0 ? `or ${label}` : label))
    .flatMap((label) => label.match(/\S.{0,19}(?=\s|$)/g) ?? label);
  return alsoFrom.length > 0 ? [...lines, `also from ${alsoFrom.length} more`] : lines;
}

function edgeOf(arrow: Arrow, parent: string): PlacedEdge {
  const lines = linesOf(arrow);
  const width = Math.max(...lines.map((line) => widthOf(line, '12px'))) + 8;
  const layoutOptions = { 'elk.edgeLabels.inline': 'true' };
  const label = { text: lines.join('\n'), width, height: lines.length * LINE_HEIGHT + 2, layoutOptions };
  return {
    id: `${arrow.source} ${arrow.target}`,
    sources: [arrow.source === parent ? parent + ANY : arrow.source],
    targets: [arrow.target],
    labels: lines.length > 0 ? [label] : [],
    arrow,
  };
}

/** A state that many arrows meet at grows, so that their heads stay apart. */
function withRoomFor(arrows: Arrow[], box: ElkNode, direction?: Direction): ElkNode {
  const needed = 10 * arrows.filter(({ source, target }) => source === box.id || target === box.id).length;
  const side = direction === 'RIGHT' ? 'height' : 'width';
  return box.children ? box : { ...box, [side]: Math.max(box[side] ?? 0, needed) };
}

function treeOf(request: LayoutRequest, node: GraphNode, directions: Direction[]): ElkNode {
  const { graph, region, open, keep } = request;
  const { id } = node;
  if (id !== region && !open.has(id)) return { id, ...sizeOf(node, graph) };
  const arrows = arrowsWithin(graph, id, keep);
  const below = directions.length > 1 ? directions.slice(1) : directions;
  const children = node.children
    .flatMap((child) => graph.nodes[child] ?? [])
    .sort((a, b) => Number(b.id === node.initial) - Number(a.id === node.initial))
    .map((child) => withRoomFor(arrows, treeOf(request, child, below), directions[0]));
  if (arrows.some(({ source }) => source === id)) children.unshift({ id: id + ANY, width: 44, height: 22 });
  return {
    id,
    children,
    edges: arrows.map((arrow) => edgeOf(arrow, id)),
    layoutOptions: {
      'elk.algorithm': 'layered',
      'elk.direction': directions[0] ?? 'DOWN',
      'elk.padding': id === region ? '[top=14,left=14,bottom=14,right=14]' : '[top=42,left=14,bottom=14,right=14]',
      'elk.separateConnectedComponents': 'false',
      'elk.spacing.nodeNode': '16',
      'elk.spacing.edgeNode': '10',
      'elk.spacing.edgeEdge': '8',
      'elk.layered.spacing.nodeNodeBetweenLayers': '10',
      'elk.layered.spacing.edgeNodeBetweenLayers': '11',
      'elk.layered.spacing.edgeEdgeBetweenLayers': '7',
      'elk.layered.cycleBreaking.strategy': 'DEPTH_FIRST',
      'elk.layered.nodePlacement.strategy': 'NETWORK_SIMPLEX',
    },
  };
}

export const scaleToFit = ({ width = 1, height = 1 }: Partial<Size>, room: Size): number =>
  Math.min(room.width / width, room.height / height);

/** Lays a region out in one way after another until it fits, and gives the one that can be drawn largest. */
export async function layOut(request: LayoutRequest, signal: AbortSignal): Promise<ElkNode | undefined> {
  const elk = (engine ??= new ELK({ workerUrl: 'layout-worker.js', algorithms: ['layered'] }));
  const root = request.graph.nodes[request.region];
  if (!root) return undefined;
  let best: ElkNode | undefined;
  for (const directions of DIRECTIONS) {
    const toBeat = best ? scaleToFit(best, request.room) * WORTH_TURNING : 0;
    if (signal.aborted || toBeat >= 1) break;
    const layout = await elk.layout(treeOf(request, root, directions));
    if (scaleToFit(layout, request.room) > toBeat) best = layout;
  }
  return best;
}
