import type { ComponentChildren, JSX } from 'preact';
import { useEffect } from 'preact/hooks';
import type { Summary } from '../views.ts';
import { linkToFleet } from './fleet-place.ts';
import { timeAndDate } from './format.ts';
import type { Stream } from './stream.ts';

const STATUS_WORDS = { connecting: 'Connecting', live: 'Live', standby: 'Not the leader', stale: 'Stale' };

export function restoreTheme(): void {
  const theme = localStorage.getItem('theme');
  if (theme) document.documentElement.dataset.theme = theme;
}

function switchTheme(): void {
  const preferred = matchMedia('(prefers-color-scheme: dark)').matches ? 'dark' : 'light';
  localStorage.setItem('theme', (document.documentElement.dataset.theme ?? preferred) === 'dark' ? 'light' : 'dark');
  restoreTheme();
}

function warningOf({ status, heardAt }: Stream<unknown>): string | undefined {
  if (status === 'standby')
    return 'This replica is not the leader, so it runs no machines. "howdah ui" finds the one that is.';
  if (status !== 'stale') return undefined;
  return `The operator does not answer. ${heardAt ? `This is how things stood at ${timeAndDate(heardAt)}. ` : ''}Reconnecting…`;
}

interface FrameProps {
  stream: Stream<unknown>;
  cluster?: string;
  children: ComponentChildren;
}

/** What both views have around them. */
export function Frame({ stream, cluster, children }: FrameProps): JSX.Element {
  useEffect(() => {
    document.title = `${cluster ?? 'Clusters'} · Howdah`;
  }, [cluster]);
  const warning = warningOf(stream);
  return (
    <div class="frame" data-status={stream.status}>
      <header class="bar">
        <img src="icon.svg" alt="" width="24" height="24" />
        <strong>Howdah</strong>
        <nav aria-label="Breadcrumbs">
          <a href={cluster ? linkToFleet() : '#/'}>Clusters</a>
          {cluster && <span aria-current="page">{cluster}</span>}
        </nav>
        <span class="connection" role="status">
          {STATUS_WORDS[stream.status]}
        </span>
        <button type="button" class="chip" onClick={switchTheme} aria-label="Switch between light and dark">
          ◐
        </button>
      </header>
      {warning && (
        <p class="warning" role="alert">
          {warning}
        </p>
      )}
      {children}
    </div>
  );
}

export function StateBadge({ state }: Pick<Summary, 'state'>): JSX.Element {
  return (
    <span class="badge" data-state={state}>
      {state}
    </span>
  );
}

export function ProblemTag({ problem }: Pick<Summary, 'problem'>): JSX.Element | null {
  if (!problem) return null;
  return (
    <span class="tag" data-tone={problem.stalled ? 'bad' : 'warn'}>
      {problem.stalled && 'Stalled: '}
      {problem.cause}
    </span>
  );
}
