import type { JSX } from 'preact';
import { isWithin } from '../../machines/graph/arrows.ts';
import type { Graph } from '../../machines/graph/types.ts';
import type { Moment } from '../views.ts';
import { Countdown } from './countdown.tsx';

/** The chart, and the moment to show on it. */
export interface Scene {
  graph: Graph;
  moment: Moment;
  now: number;
}

export const activeWithin = ({ active }: Moment, id: string): string | undefined =>
  active.find((leaf) => isWithin(leaf, id));

/** What goes on inside a folded state: its innermost active state, which may be an actor, and that one's countdown. */
export function Activity({ graph, moment, now, id }: Scene & { id: string }): JSX.Element | null {
  const leaf = graph.nodes[activeWithin(moment, id) ?? ''];
  if (!leaf) return null;
  const timer = moment.timers.find(({ node }) => node === leaf.id);
  return (
    <span class="activity" data-doing={leaf.actor ? 'acting' : leaf.name}>
      <span class="doing">{leaf.name}</span>
      {timer && <Countdown timer={timer} now={now} />}
    </span>
  );
}
