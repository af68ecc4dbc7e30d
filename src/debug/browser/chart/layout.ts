import type { ElkExtendedEdge, ElkNode } from 'elkjs/lib/elk-api.js';
import { type Arrow, arrowsWithin } from '../../../machines/graph/arrows.ts';
import type { Graph, GraphNode } from '../../../machines/graph/types.ts';
import { place } from './layout-engine.ts';

export interface Size {
  width: number;
  height: number;
}

export interface LayoutRequest {
  graph: Graph;
  /** The charts that may be drawn, each within the one before. */
  levels: readonly string[];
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
/** It takes the chart's smallest text to 11 px. */
export const LEGIBLE_SCALE = 11 / 12;
/** The suffix of the mark that stands for "any state in here". */
export const ANY = '/any';

/** A column goes down too, with one state in each row. */
type Direction = 'RIGHT' | 'DOWN' | 'COLUMN';

/** For the chart, its children, and all below. Which of them suits the room depends on what is open. */
const DIRECTIONS: [Direction[], ...Direction[][]] = [
  ['DOWN', 'RIGHT', 'DOWN'],
  ['DOWN', 'RIGHT', 'RIGHT'],
  ['RIGHT', 'RIGHT', 'DOWN'],
  ['RIGHT', 'RIGHT', 'RIGHT'],
];
/** For a phone, where little else fits. */
const NARROWEST: Direction[] = ['COLUMN'];
const COLUMN_OPTIONS = {
  'elk.direction': 'DOWN',
  'elk.layered.layering.strategy': 'COFFMAN_GRAHAM',
  'elk.layered.layering.coffmanGraham.layerBound': '1',
};

/** A reader who knows the chart loses their place when it turns, so a later way must be this much larger. */
const WORTH_TURNING = 1.12;

const ruler = document.createElement('canvas').getContext('2d');

export function widthOf(text: string, font: string): number {
  if (!ruler) return text.length * 8;
  ruler.font = `${font} ${getComputedStyle(document.body).fontFamily}`;
  return Math.ceil(ruler.measureText(text).width);
}

/** An actor has a mark and seconds to run, and a wait may last for an hour. */
const widthOfActivity = ({ name, actor }: GraphNode): number =>
  widthOf(`${name} ${actor ? '00s' : '00m 00s'}`, '500 12px') + (actor ? 56 : 44);

function sizeOf({ name, children, step }: GraphNode, graph: Graph): Size {
  const width = widthOf(name, '600 14px') + 28;
  if (children.length === 0) return { width, height: 30 };
  // A step has room for its longest actor and a countdown, so that the chart holds still while it works.
  const activities = step ? children.flatMap((id) => graph.nodes[id] ?? []).map(widthOfActivity) : [];
  return { width: Math.max(width + 12, 104, ...activities), height: 48 };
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

function treeOf(request: LayoutRequest, node: GraphNode, directions: Direction[], isRoot = false): ElkNode {
  const { graph, open, keep } = request;
  const { id } = node;
  if (!isRoot && !open.has(id)) return { id, ...sizeOf(node, graph) };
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
      'elk.padding': isRoot ? '[top=14,left=14,bottom=14,right=14]' : '[top=42,left=14,bottom=14,right=14]',
      'elk.separateConnectedComponents': 'false',
      'elk.spacing.nodeNode': '16',
      'elk.spacing.edgeNode': '10',
      'elk.spacing.edgeEdge': '8',
      'elk.layered.spacing.nodeNodeBetweenLayers': '10',
      'elk.layered.spacing.edgeNodeBetweenLayers': '11',
      'elk.layered.spacing.edgeEdgeBetweenLayers': '7',
      'elk.layered.cycleBreaking.strategy': 'DEPTH_FIRST',
      'elk.layered.nodePlacement.strategy': 'NETWORK_SIMPLEX',
      ...(directions[0] === 'COLUMN' && COLUMN_OPTIONS),
    },
  };
}

export const scaleToFit = ({ width = 1, height = 1 }: Partial<Size>, room: Size): number =>
  Math.min(room.width / width, room.height / height);

const fits = (layout: Partial<Size>, room: Size): boolean => scaleToFit(layout, room) >= LEGIBLE_SCALE;

/** Lays a chart out in one way after another until it fits, and gives the one that can be drawn largest. */
async function largestOf(request: LayoutRequest, root: GraphNode, signal: AbortSignal): Promise<ElkNode> {
  const { room } = request;
  const placeIn = (directions: Direction[]): Promise<ElkNode> => {
    signal.throwIfAborted();
    return place(treeOf(request, root, directions, true));
  };
  const [first, ...others] = DIRECTIONS;
  let best = await placeIn(first);
  for (const directions of others) {
    const toBeat = scaleToFit(best, room) * WORTH_TURNING;
    if (toBeat >= 1 && fits(best, room)) break;
    const layout = await placeIn(directions);
    if (scaleToFit(layout, room) > toBeat || (fits(layout, room) && !fits(best, room))) best = layout;
  }
  return best;
}

/**
 * The outermost level that fits legibly, or else the innermost. It works outwards, since small charts are quick, and
 * tells `onProgress` of the best so far.
 */
export async function layOut(
  request: LayoutRequest,
  signal: AbortSignal,
  onProgress: (best: ElkNode) => void,
): Promise<ElkNode | undefined> {
  const { graph, levels, room } = request;
  const [innermost, ...outer] = levels.flatMap((id) => graph.nodes[id] ?? []).reverse();
  if (!innermost) return undefined;
  let best = await largestOf(request, innermost, signal);
  if (!fits(best, room)) {
    const column = await place(treeOf(request, innermost, NARROWEST, true));
    const fitsAcross = ({ width }: ElkNode): boolean => fits({ width }, room);
    return fitsAcross(column) && !fitsAcross(best) ? column : best;
  }
  for (const root of outer) {
    onProgress(best);
    const layout = await largestOf(request, root, signal);
    if (!fits(layout, room)) break;
    best = layout;
  }
  return best;
}
