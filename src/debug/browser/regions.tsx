import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { Chart } from './chart.tsx';
import { Activity, activeWithin, type Scene } from './scene.tsx';

/** The parallel regions. Each has a card that says where it is, and the chosen one is drawn below them. */
export function Regions(scene: Scene): JSX.Element {
  const { graph, moment } = scene;
  const [shown, setShown] = useState('lifecycle');
  const regions = graph.regions.toSorted((a, b) => Number(b === 'lifecycle') - Number(a === 'lifecycle'));
  return (
    <section class="card statechart" aria-label="Statechart">
      <div class="regions" role="group" aria-label="Parallel regions">
        {regions.map((id) => {
          const [, outer, inner] = activeWithin(moment, id)?.split('.') ?? [];
          const reason = moment.decisions.find(({ region }) => region === id)?.reason;
          return (
            <button key={id} type="button" aria-pressed={id === shown} title={reason} onClick={() => setShown(id)}>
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
