import type { JSX } from 'preact';
import { useMemo, useRef } from 'preact/hooks';
import type { State } from '../../api/common/states.ts';
import type { ClusterRow } from '../views.ts';
import { useFleetPlace } from './fleet-place.ts';
import { age, bytes } from './format.ts';
import { Frame, ProblemTag, StateBadge } from './frame.tsx';
import { moveFocus, useShortcut } from './keys.ts';
import { linkTo, type Route, replaceRoute } from './route.ts';
import { useClock, useStream } from './stream.ts';

const BY_URGENCY: State[] = [
  'Failed',
  'Restoring',
  'Rebuilding',
  'Updating',
  'Creating',
  'Deleting',
  'Paused',
  'Running',
];
const FILTERS = ['Trouble', ...BY_URGENCY];

const keyOf = ({ namespace, name }: ClusterRow): string => `${namespace}/${name}`;

/** 0 for a cluster with nothing wrong. */
function severityOf({ state, problem, primary, ready, instances }: ClusterRow): number {
  if (state === 'Failed' || (state === 'Running' && !primary)) return 3;
  if (problem?.stalled) return 2;
  return Number(!!problem || (state === 'Running' && ready < instances));
}

const collator = new Intl.Collator('en', { numeric: true });
const problemsFirst = (a: ClusterRow, b: ClusterRow): number =>
  severityOf(b) - severityOf(a) ||
  BY_URGENCY.indexOf(a.state) - BY_URGENCY.indexOf(b.state) ||
  collator.compare(keyOf(a), keyOf(b));

const passes = (row: ClusterRow, filter?: string): boolean =>
  !filter || (filter === 'Trouble' ? severityOf(row) > 0 : row.state === filter);

function matches(row: ClusterRow, search: string): boolean {
  const text = [keyOf(row), row.state, row.primary, row.step, row.problem?.cause].join(' ').toLowerCase();
  return search.split(' ').every((word) => text.includes(word));
}

function Row({ row, inState }: { row: ClusterRow; inState: string }): JSX.Element {
  return useMemo(
    () => (
      <li>
        <a class="row" href={linkTo({ cluster: keyOf(row) })} data-trouble={severityOf(row)}>
          <span class="name">
            <span class="muted">{row.namespace}/</span>
            <wbr />
            {row.name}
          </span>
          <span class="status">
            <StateBadge state={row.state} />
          </span>
          <span class="doing">
            <ProblemTag problem={row.problem} /> {row.step}
          </span>
          <span class="primary" data-label="Primary">
            {row.primary ?? '–'}
          </span>
          <span class="number" data-label="Ready" data-short={row.ready < row.instances}>
            {row.ready}/{row.instances}
          </span>
          <span class="number" data-label="Lag">
            {row.lagBytes === undefined ? '–' : bytes(row.lagBytes)}
          </span>
          <span class="number" data-label="In state">{`${row.sinceStart ? '≥ ' : ''}${inState}`}</span>
        </a>
      </li>
    ),
    [row, inState],
  );
}

function Filters({ rows, search, filter }: Route & { rows: ClusterRow[] }): JSX.Element {
  const chips = [undefined, ...FILTERS].map((name) => ({
    name,
    count: rows.filter((row) => passes(row, name)).length,
  }));
  return (
    <div class="filters" role="group" aria-label="Filter">
      {chips
        .filter(({ name, count }) => count > 0 || !name || name === filter)
        .map(({ name, count }) => (
          <button
            key={name}
            type="button"
            class="chip"
            data-state={name}
            aria-pressed={name === filter}
            onClick={() => replaceRoute({ search, filter: name })}
          >
            {name ?? 'All'} <b>{count}</b>
          </button>
        ))}
    </div>
  );
}

export function FleetPage({ search = '', filter }: Route): JSX.Element {
  const stream = useStream<ClusterRow>('api/clusters');
  const now = useClock(stream, 1000);
  const field = useRef<HTMLInputElement>(null);
  useShortcut('/', () => field.current?.focus());
  const rows = useMemo(() => [...stream.items.values()].sort(problemsFirst), [stream.items]);
  const shown = rows.filter((row) => passes(row, filter) && matches(row, search.toLowerCase()));
  const list = useRef<HTMLDivElement>(null);
  useFleetPlace(list, linkTo({ search, filter }), rows.length > 0);
  return (
    <Frame stream={stream}>
      <main class="fleet" onKeyDown={(event) => moveFocus(event, '.row')}>
        <div class="tools">
          <h1>Clusters</h1>
          <Filters rows={rows} search={search} filter={filter} />
          <input
            ref={field}
            type="search"
            aria-label="Search"
            placeholder="Search  ( / )"
            value={search}
            onInput={({ currentTarget }) => replaceRoute({ search: currentTarget.value, filter })}
          />
        </div>
        <div class="card list" ref={list}>
          <div class="columns" aria-hidden="true">
            <span>Cluster</span>
            <span>State</span>
            <span>Doing</span>
            <span>Primary</span>
            <span class="number">Ready</span>
            <span class="number">Lag</span>
            <span class="number">In state</span>
          </div>
          <ul aria-label="Clusters">
            {shown.map((row) => (
              <Row key={keyOf(row)} row={row} inState={age(now - row.since)} />
            ))}
          </ul>
          {shown.length === 0 && stream.status === 'live' && (
            <p class="empty">{rows.length > 0 ? 'No cluster matches.' : 'There are no clusters yet.'}</p>
          )}
        </div>
      </main>
    </Frame>
  );
}
