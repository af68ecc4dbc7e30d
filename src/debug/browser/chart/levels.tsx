import type { JSX } from 'preact';
import { Countdown } from '../countdown.tsx';
import { activeWithin, type Scene } from '../scene.tsx';

/** The region, and then each open child chart on the way to its active step. */
export function levelsOf({ graph, moment }: Omit<Scene, 'now'>, region: string, open: ReadonlySet<string>): string[] {
  const isLevel = (id: string): boolean => open.has(id) && !graph.nodes[id]?.step && !!activeWithin(moment, id);
  const inner = graph.nodes[region]?.children.find(isLevel);
  return inner ? [region, ...levelsOf({ graph, moment }, inner, open)] : [region];
}

interface LevelsProps extends Scene {
  levels: string[];
  drawn?: string;
  choose: (level: string) => void;
}

/** The level that is drawn has no box, and nor have those around it, so their names and deadlines are here. */
export function Levels({ graph, moment, now, levels, drawn, choose }: LevelsProps): JSX.Element {
  return (
    <div class="levels" role="group" aria-label="Level to draw">
      {levels.map((id) => (
        <span key={id}>
          <button type="button" class="chip" aria-pressed={id === drawn} onClick={() => choose(id)}>
            {graph.nodes[id]?.name}
          </button>
          {moment.timers
            .filter(({ node }) => node === id)
            .map((timer) => (
              <Countdown key={timer.name} timer={timer} now={now} />
            ))}
        </span>
      ))}
    </div>
  );
}
