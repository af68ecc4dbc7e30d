import type { JSX } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { Graph } from '../../machines/graph/types.ts';
import { type ClusterView, type Entry, VIEW_KEY } from '../views.ts';
import { duration, timeOfDay } from './format.ts';
import { Frame, ProblemTag, StateBadge } from './frame.tsx';
import { useShortcut } from './keys.ts';
import { Members } from './members.tsx';
import { Regions } from './regions.tsx';
import { linkTo, replaceRoute } from './route.ts';
import { Rules } from './rules.tsx';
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
  /** A link names an entry that the timeline no longer has. */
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
            ? `as it was at ${timeOfDay(at)}`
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
  const graph = useGraph(cluster, stream.status === 'live');
  const choose = (entry?: Entry): void => replaceRoute({ cluster, at: entry && String(entry.id) });
  useShortcut('Escape', () => (at ? choose() : location.assign(linkTo({}))));

  const view = stream.items.get(VIEW_KEY) as ClusterView | undefined;
  if (!view) {
    return (
      <Frame stream={stream} cluster={cluster}>
        {stream.status === 'live' && (
          <p class="empty">There is no cluster {cluster}. It will show here if it is made.</p>
        )}
      </Frame>
    );
  }
  const entries = [...stream.items.values()].filter((item) => 'id' in item).sort((a, b) => b.id - a.id);
  const chosen = entries.find(({ id }) => String(id) === at);
  const { moment } = chosen ?? view;
  return (
    <Frame stream={stream} cluster={cluster}>
      <main class="cluster">
        <div class="machine" data-state={moment.state}>
          <Headline view={view} chosen={chosen} isGone={!!at && !chosen} now={now} toPresent={() => choose()} />
          {graph && <Regions graph={graph} moment={moment} now={chosen ? moment.at : now} />}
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
