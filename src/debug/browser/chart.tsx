import type { ElkNode } from 'elkjs/lib/elk-api.js';
import type { JSX, RefObject } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import { Inside } from './chart-states.tsx';
import { layOut, type Size, scaleToFit } from './layout.ts';
import { activeWithin, type Scene } from './scene.tsx';

/** Below the least, words cannot be read, so the chart scrolls instead. */
const SCALE = { least: 0.68, most: 1.2 };
const ZOOM_STEP = 1.2;

function useSize(element: RefObject<HTMLElement | null>): Size | undefined {
  const [size, setSize] = useState<Size>();
  useEffect(() => {
    const target = element.current;
    if (!target) return undefined;
    // With its scroll bars, or their coming and going would lay the chart out again.
    const observer = new ResizeObserver(() =>
      setSize({ width: target.offsetWidth - 4, height: target.offsetHeight - 4 }),
    );
    observer.observe(target, { box: 'border-box' });
    return () => observer.disconnect();
  }, [element]);
  return size;
}

/** Child charts are open while they are active, and steps are folded, unless the reader has chosen otherwise. */
function openStates({ graph, moment }: Scene, chosen: ReadonlyMap<string, boolean>): Set<string> {
  const open = Object.values(graph.nodes).filter(
    ({ id, step, children }) => children.length > 0 && (chosen.get(id) ?? (!step && !!activeWithin(moment, id))),
  );
  return new Set(open.map(({ id }) => id));
}

export function Chart({ region, ...scene }: Scene & { region: string }): JSX.Element {
  const { graph, moment } = scene;
  const viewport = useRef<HTMLDivElement>(null);
  const room = useSize(viewport);
  const [chosen, setChosen] = useState<ReadonlyMap<string, boolean>>(new Map());
  const [zoom, setZoom] = useState(1);
  const [layout, setLayout] = useState<ElkNode>();
  const [hasFailed, setFailed] = useState(false);
  const open = openStates(scene, chosen);

  useEffect(() => {
    if (!room) return undefined;
    const outdated = new AbortController();
    const show = (placed?: ElkNode): void => {
      if (outdated.signal.aborted) return;
      setLayout(placed);
      setFailed(!placed);
    };
    layOut({ graph, region, open, keep: moment.taken, room }, outdated.signal).then(show, () => show());
    return () => outdated.abort();
  }, [graph, region, room, [...open].join(), moment.taken.join()]);

  useEffect(() => {
    // A new layout moves everything, so it follows the state that the reader just chose, or else the active one.
    const find = (selector: string): Element | null | undefined => viewport.current?.querySelector(selector);
    const followed = find('.state:has(> :focus)') ?? find('.state[data-active="true"][data-open="false"]');
    followed?.scrollIntoView({ block: 'nearest', inline: 'nearest' });
  }, [layout]);

  const { width = 0, height = 0 } = layout ?? {};
  const scale = zoom * Math.min(Math.max(layout && room ? scaleToFit(layout, room) : 1, SCALE.least), SCALE.most);
  const toggle = (id: string): void => setChosen(new Map(chosen).set(id, !open.has(id)));
  const reset = (): void => {
    setChosen(new Map());
    setZoom(1);
  };
  return (
    <>
      <div class="viewport" ref={viewport}>
        {hasFailed && <p class="empty">The chart could not be laid out.</p>}
        {layout && (
          <div class="canvas" style={{ width: `${width * scale}px`, height: `${height * scale}px` }}>
            <div style={{ transform: `scale(${scale})` }}>
              <Inside {...scene} placed={layout} toggle={toggle} />
            </div>
          </div>
        )}
      </div>
      <footer class="legend muted">
        <span data-key="active">active</span>
        <span data-key="taken">last transition</span>
        <span data-key="exit">way out</span>
        <span data-key="initial">initial state</span>
        <span class="end">Choose a state to open or fold it</span>
        <button type="button" class="chip" aria-label="Zoom out" onClick={() => setZoom(zoom / ZOOM_STEP)}>
          −
        </button>
        <button type="button" class="chip" aria-label="Zoom in" onClick={() => setZoom(zoom * ZOOM_STEP)}>
          +
        </button>
        <button type="button" class="chip" onClick={reset}>
          Reset
        </button>
      </footer>
    </>
  );
}
