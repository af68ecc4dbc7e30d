import type { ElkNode, ElkPoint } from 'elkjs/lib/elk-api.js';
import type { JSX } from 'preact';
import { activeWithin, type Scene } from '../scene.tsx';
import { LINE_HEIGHT, type PlacedEdge } from './layout.ts';

const CORNER = 8;
const HEAD = 7;
const EMPHASES = ['none', 'exit', 'taken'] as const;

/** The point that lies this far from one point towards another, but no more than halfway. */
function towards(from: ElkPoint, to: ElkPoint, distance: number): string {
  const share = Math.min(distance / (Math.hypot(to.x - from.x, to.y - from.y) || 1), 0.5);
  return `${from.x + (to.x - from.x) * share} ${from.y + (to.y - from.y) * share}`;
}

function roundedPath(points: ElkPoint[]): string {
  const parts = points.map((point, index) => {
    const [before, after] = [points[index - 1], points[index + 1]];
    if (!before) return `M${point.x} ${point.y}`;
    if (!after) return `L${towards(point, before, 2)}`;
    return `L${towards(point, before, CORNER)}Q${point.x} ${point.y} ${towards(point, after, CORNER)}`;
  });
  return parts.join('');
}

function Line({
  edge: { sections, labels, arrow },
  graph,
}: Pick<Scene, 'graph'> & { edge: PlacedEdge }): JSX.Element | null {
  const [section, label] = [sections?.[0], labels?.[0]];
  if (!section) return null;
  const { startPoint, bendPoints = [], endPoint } = section;
  const last = bendPoints.at(-1) ?? startPoint;
  const degrees = (Math.atan2(endPoint.y - last.y, endPoint.x - last.x) * 180) / Math.PI;
  const { x = 0, y = 0, width = 0, height = 0, text = '' } = label ?? {};
  const sources = [arrow.source, ...arrow.alsoFrom].map((id) => graph.nodes[id]?.name).join(', ');
  return (
    <>
      <title>{`${sources} → ${graph.nodes[arrow.target]?.name}: ${arrow.labels.join(', or ') || 'otherwise'}`}</title>
      <path class="line" d={roundedPath([startPoint, ...bendPoints, endPoint])} />
      <path
        class="head"
        d={`M0 0l-${HEAD} -3.5v7z`}
        transform={`translate(${endPoint.x} ${endPoint.y}) rotate(${degrees})`}
      />
      {label && <rect x={x} y={y} width={width} height={height} rx="4" />}
      {text.split('\n').map((line, index) => (
        <text key={index} x={x + width / 2} y={y + (index + 1) * LINE_HEIGHT - 2}>
          {line}
        </text>
      ))}
    </>
  );
}

/** The arrows among one state's children. The emphasised ones are drawn last, and so on top. */
export function Arrows({ placed, graph, moment }: Scene & { placed: ElkNode }): JSX.Element {
  const emphasisOf = ({ arrow }: PlacedEdge): number => {
    if (arrow.edges.some((id) => moment.taken.includes(id))) return 2;
    return Number(!!activeWithin(moment, arrow.source));
  };
  const edges = ((placed.edges ?? []) as PlacedEdge[]).toSorted((a, b) => emphasisOf(a) - emphasisOf(b));
  return (
    <svg class="arrows" width={placed.width} height={placed.height} aria-hidden="true">
      {edges.map((edge) => (
        <g key={edge.id} data-emphasis={EMPHASES[emphasisOf(edge)]}>
          <Line edge={edge} graph={graph} />
        </g>
      ))}
    </svg>
  );
}
