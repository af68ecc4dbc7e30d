import type { ElkNode } from 'elkjs/lib/elk-api.js';
import type { JSX } from 'preact';
import type { GraphNode } from '../../../machines/graph/types.ts';
import { Countdown } from '../countdown.tsx';
import { preciseDuration } from '../format.ts';
import { Activity, activeWithin, type Scene } from '../scene.tsx';
import { Arrows } from './arrows.tsx';
import { ANY } from './layout.ts';

interface Props extends Scene {
  placed: ElkNode;
  toggle: (id: string) => void;
}

function contentsOf({ step, children }: GraphNode, { graph }: Scene): string {
  if (!step) return `${children.length} states`;
  const actors = children.filter((id) => graph.nodes[id]?.actor).length;
  return actors === 0 ? 'only waits' : `${actors} ${actors === 1 ? 'actor' : 'actors'}`;
}

/** A state's own clocks: counting down while they run, and their full length otherwise. */
function Deadlines({ node, moment, now }: Scene & { node: GraphNode }): JSX.Element | null {
  const running = moment.timers.filter((timer) => timer.node === node.id);
  const idle = node.deadlines.filter(({ name }) => !running.some((timer) => timer.name === name));
  if (running.length + idle.length === 0) return null;
  return (
    <span class="deadlines" data-running={running.length > 0}>
      {running.map((timer) => (
        <Countdown key={timer.name} timer={timer} now={now} />
      ))}
      {idle.map(({ name, ms }) => (
        <span key={name} title={name}>
          {activeWithin(moment, node.id) ? 'past ' : ''}
          {preciseDuration(ms)}
        </span>
      ))}
    </span>
  );
}

function StateBox(props: Props): JSX.Element | null {
  const { placed, graph, moment, toggle } = props;
  const { id, x, y, width, height, children } = placed;
  const style = { left: `${x}px`, top: `${y}px`, width: `${width}px`, height: `${height}px` };
  const node = graph.nodes[id];
  if (!node)
    return id.endsWith(ANY) ? (
      <div class="any" style={style}>
        any
      </div>
    ) : null;
  const [isActive, isOpen] = [!!activeWithin(moment, id), !!children?.length];
  return (
    <div
      class="state"
      style={style}
      data-id={id}
      data-active={isActive}
      data-open={isOpen}
      data-kind={node.step ? 'step' : node.children.length > 0 ? 'chart' : 'simple'}
      data-initial={graph.nodes[node.parent]?.initial === id}
      data-final={node.final}
      aria-current={isActive}
    >
      {isOpen && <Inside {...props} />}
      {node.children.length === 0 ? (
        <b class="face" title={node.description}>
          {node.name}
        </b>
      ) : (
        <button type="button" class="face" title={node.description} aria-expanded={isOpen} onClick={() => toggle(id)}>
          <b>{node.name}</b>
          {!isOpen && (isActive ? <Activity {...props} id={id} /> : <small>{contentsOf(node, props)}</small>)}
        </button>
      )}
      <Deadlines {...props} node={node} />
    </div>
  );
}

/** What an open state holds: its children, and the arrows among them. */
export function Inside(props: Props): JSX.Element {
  return (
    <>
      <Arrows {...props} />
      {props.placed.children?.map((child) => (
        <StateBox key={child.id} {...props} placed={child} />
      ))}
    </>
  );
}
