import type { JSX } from 'preact';
import { useMemo, useRef, useState } from 'preact/hooks';
import { isWithin } from '../../machines/graph/arrows.ts';
import type { Graph } from '../../machines/graph/types.ts';
import { Chart } from './chart/chart.tsx';
import { widthOf } from './chart/layout.ts';
import { Activity, activeWithin, type Scene } from './scene.tsx';

/** Room for the region's longest activity, so that no name is cut and the cards hold still while it works. */
function widthOfCard({ nodes }: Graph, region: string): number {
  const leaves = Object.values(nodes).filter(({ id, children }) => children.length === 0 && isWithin(id, region));
  const activities = [...new Set(leaves.map(({ name }) => name))].map((name) => widthOf(name, '500 12px') + 32);
  const heading = region === 'lifecycle' ? `${region} Rebuilding` : region;
  return Math.max(widthOf(`${heading} 00s`, '600 13px') + 36, ...activities);
}

/** The parallel regions. Each has a card that says where it is, and the chosen one is drawn. */
export function Regions(scene: Scene): JSX.Element {
  const { graph, moment } = scene;
  const [shown, setShown] = useState('lifecycle');
  const card = useRef<HTMLElement>(null);
  const widths = useMemo(() => new Map(graph.regions.map((id) => [id, widthOfCard(graph, id)])), [graph]);
  const show = (id: string): void => {
    setShown(id);
    // On a phone the cards are below the chart.
    card.current?.querySelector('.drawn')?.scrollIntoView({ block: 'nearest' });
  };
  const regions = graph.regions.toSorted((a, b) => Number(b === 'lifecycle') - Number(a === 'lifecycle'));
  return (
    <section class="card statechart" aria-label="Statechart" ref={card}>
      <div class="regions" role="group" aria-label="Parallel regions">
        {regions.map((id) => {
          const [, outer, inner] = activeWithin(moment, id)?.split('.') ?? [];
          const reason = moment.decisions.find(({ region }) => region === id)?.reason;
          return (
            <button
              key={id}
              type="button"
              aria-pressed={id === shown}
              title={reason}
              style={{ flexBasis: `${widths.get(id)}px` }}
              onClick={() => show(id)}
            >
              <span class="region-name">
                <b>{id}</b> {inner && outer !== 'working' && <span class="muted">{outer}</span>}
              </span>
              <Activity {...scene} id={id} />
            </button>
          );
        })}
      </div>
      <Chart key={shown} {...scene} region={shown} />
    </section>
  );
}
