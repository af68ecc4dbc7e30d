import type { ElkNode } from 'elkjs/lib/elk-api.js';
import type { JSX, RefObject } from 'preact';
import { useEffect, useLayoutEffect, useRef, useState } from 'preact/hooks';
import { activeWithin, type Scene } from '../scene.tsx';
import { type LayoutRequest, LEGIBLE_SCALE, layOut, type Size, scaleToFit } from './layout.ts';
import { Levels, levelsOf } from './levels.tsx';
import { Inside } from './states.tsx';

/** Below the least, words cannot be read, so the chart scrolls instead. */
const SCALE = { least: LEGIBLE_SCALE, most: 1.2 };
const ZOOM_STEP = 1.2;
/** A state this near the edge counts as out of view, since its deadline sticks out. */
const MARGIN = 16;
/** If an outer level takes longer than this to lay out, the inner one is shown meanwhile. */
const PATIENCE_MS = 500;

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

interface Layout {
  placed?: ElkNode;
  /** What is in `placed`, if anything, is from before the last change, or only the best so far. */
  isPending: boolean;
}

function useLayout({ room, ...request }: Omit<LayoutRequest, 'room'> & { room?: Size }): Layout {
  const { graph, levels, open, keep } = request;
  const key = JSON.stringify([levels, [...open], keep, room]);
  const [done, setDone] = useState<{ key?: string; placed?: ElkNode }>();
  useEffect(() => {
    if (!room) return undefined;
    const outdated = new AbortController();
    let timer: number | undefined;
    const showSoFar = (placed: ElkNode): void => {
      clearTimeout(timer);
      timer = setTimeout(() => outdated.signal.aborted || setDone({ placed }), PATIENCE_MS);
    };
    const show = (placed?: ElkNode): void => {
      clearTimeout(timer);
      if (!outdated.signal.aborted) setDone({ key, placed });
    };
    layOut({ ...request, room }, outdated.signal, showSoFar).then(show, () => show());
    return () => outdated.abort();
  }, [graph, key]);
  return { placed: done?.placed, isPending: done?.key !== key };
}

/** Scrolls the viewport alone. `scrollIntoView` would take the page along, away from what is being read. */
function reveal(viewport: Element, state: Element): void {
  const [outer, inner] = [viewport.getBoundingClientRect(), state.getBoundingClientRect()];
  const toCentre = (start: 'left' | 'top', end: 'right' | 'bottom'): number => {
    if (inner[start] >= outer[start] + MARGIN && inner[end] <= outer[end] - MARGIN) return 0;
    const toStart = inner[start] - outer[start] - MARGIN;
    return Math.min((inner[start] + inner[end] - outer[start] - outer[end]) / 2, toStart);
  };
  viewport.scrollBy(toCentre('left', 'right'), toCentre('top', 'bottom'));
}

export function Drawing(): JSX.Element {
  return (
    <p class="drawing" role="status">
      Drawing the chart…
    </p>
  );
}

export function Chart({ region, ...scene }: Scene & { region: string }): JSX.Element {
  const { graph, moment } = scene;
  const viewport = useRef<HTMLDivElement>(null);
  const room = useSize(viewport);
  const [chosen, setChosen] = useState<ReadonlyMap<string, boolean>>(new Map());
  const [level, setLevel] = useState<string>();
  const [zoom, setZoom] = useState(1);
  const open = openStates(scene, chosen);
  const levels = levelsOf(scene, region, open);
  const allowed = level && levels.includes(level) ? [level] : levels;
  const { placed, isPending } = useLayout({ graph, levels: allowed, open, keep: moment.taken, room });

  const { width = 0, height = 0 } = placed ?? {};
  const scale = zoom * Math.min(Math.max(placed && room ? scaleToFit(placed, room) : 1, SCALE.least), SCALE.most);
  useLayoutEffect(() => {
    // A new layout moves everything, so it follows the state that the reader just chose, or else the active one.
    const find = (selector: string): Element | null | undefined => viewport.current?.querySelector(selector);
    const followed = find('.state:has(> :focus)') ?? find('.state[data-active="true"][data-open="false"]');
    if (viewport.current && followed) reveal(viewport.current, followed);
  }, [placed, scale, room, moment.taken.join()]);

  const toggle = (id: string): void => {
    setChosen(new Map(chosen).set(id, !open.has(id)));
    // Or what was chosen could be left outside the level that then fits.
    setLevel(placed?.id);
  };
  const reset = (): void => {
    setChosen(new Map());
    setLevel(undefined);
    setZoom(1);
  };
  return (
    <>
      <Levels {...scene} levels={levels} drawn={placed?.id} choose={setLevel} />
      <div class="drawn">
        <div class="viewport" ref={viewport} aria-busy={isPending}>
          {!placed && !isPending && <p class="empty">The chart could not be laid out.</p>}
          {placed && (
            <div class="canvas" style={{ width: `${width * scale}px`, height: `${height * scale}px` }}>
              <div style={{ transform: `scale(${scale})` }}>
                <Inside {...scene} placed={placed} toggle={toggle} />
              </div>
            </div>
          )}
        </div>
        {isPending && <Drawing />}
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
