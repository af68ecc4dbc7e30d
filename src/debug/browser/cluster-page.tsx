import type { JSX } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { Graph } from '../../machines/graph/types.ts';
import { type ClusterView, type Entry, VIEW_KEY } from '../views.ts';
import { Drawing } from './chart/chart.tsx';
import { linkToFleet } from './fleet-place.ts';
import { duration, timeAndDate } from './format.ts';
import { Frame, ProblemTag, StateBadge } from './frame.tsx';
import { useShortcut } from './keys.ts';
import { useLinkedEntry } from './linked-entry.ts';
import { Members } from './members.tsx';
import { Regions } from './regions.tsx';
import { replaceRoute } from './route.ts';
import { Rules } from './rules.tsx';
import { useScrollAnchor } from './scroll-anchor.ts';
import { useClock, useStream } from './stream.ts';
import { Timeline } from './timeline.tsx';

/** Asked for on each connection, since the operator may have come back as another version. */
function useGraph(cluster: string, isLive: boolean): Graph | undefined {
  const [graph, setGraph] = useState<Graph>();
  const [failures, setFailures] = useState(0);
  useEffect(() => {
    if (!isLive) return;
    fetch(`api/chart?cluster=${cluster}`)
      .then(async (response) => setGraph((await response.json()) as Graph))
      .catch(() => setTimeout(() => setFailures(failures + 1), 1000));
  }, [isLive, failures]);
  return graph;
}

interface HeadlineProps {
  view: ClusterView;
  chosen?: Entry;
  /** A link names an entry that the operator no longer has. */
  isGone: boolean;
  now: number;
  toPresent: () => void;
}

function Headline({ view, chosen, isGone, now, toPresent }: HeadlineProps): JSX.Element {
  const { state, step, problem, at } = chosen?.moment ?? view.moment;
  return (
    <section class="card headline" data-state={state} data-past={!!chosen}>
      <div class="title">
        <h1>{view.name}</h1>
        <StateBadge state={state} />
        <ProblemTag problem={problem} />
        <span class="muted">
          {chosen
            ? `as it was at ${timeAndDate(at)}`
            : `for ${view.sinceStart ? 'at least ' : ''}${duration(now - view.since)}`}
          {isGone && '. The moment in this link is no longer kept.'}
        </span>
        {chosen && (
          <button type="button" class="chip" onClick={toPresent}>
            Back to now <kbd>Esc</kbd>
          </button>
        )}
      </div>
      <p aria-live="polite">{step}</p>
    </section>
  );
}

export function ClusterPage({ cluster, at }: { cluster: string; at?: string }): JSX.Element {
  const stream = useStream<ClusterView | Entry>(`api/clusters/${cluster}`);
  const now = useClock(stream, 500);
  const isLive = stream.status === 'live';
  const graph = useGraph(cluster, isLive);
  const listed = [...stream.items.values()].filter((item) => 'id' in item);
  const { chosen, isGone } = useLinkedEntry({
    cluster,
    at,
    listed: listed.find(({ id }) => String(id) === at),
    isLive,
  });
  const choose = (entry?: Entry): void => replaceRoute({ cluster, at: entry && String(entry.id) });
  useShortcut('Escape', () => (at ? choose() : location.assign(linkToFleet())));
  useScrollAnchor('.timeline');

  const view = stream.items.get(VIEW_KEY) as ClusterView | undefined;
  if (!view) {
    return (
      <Frame stream={stream} cluster={cluster}>
        {isLive && <p class="empty">There is no cluster {cluster}. It will show here if it is made.</p>}
      </Frame>
    );
  }
  const entries = [...new Set(chosen ? [...listed, chosen] : listed)].sort((a, b) => b.id - a.id);
  const { moment } = chosen ?? view;
  return (
    <Frame stream={stream} cluster={cluster}>
      <main class="cluster">
        <div class="machine" data-state={moment.state}>
          <Headline view={view} chosen={chosen} isGone={isGone} now={now} toPresent={() => choose()} />
          {graph ? (
            <Regions graph={graph} moment={moment} now={chosen ? moment.at : now} />
          ) : (
            <section class="card statechart" aria-label="Statechart">
              <div class="drawn">
                <Drawing />
              </div>
            </section>
          )}
        </div>
        <aside>
          <Rules moment={moment} now={chosen ? moment.at : now} />
          <Members members={moment.members} />
          <Timeline entries={entries} chosen={chosen} now={now} choose={choose} />
        </aside>
      </main>
    </Frame>
  );
}
