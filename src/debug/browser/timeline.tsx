import type { JSX } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import type { Entry } from '../views.ts';
import { dateUnlessToday, duration, pathOf, preciseDuration, timeOfDay } from './format.ts';
import { moveFocus } from './keys.ts';

interface TimelineProps {
  /** Newest first. */
  entries: Entry[];
  chosen?: Entry;
  now: number;
  choose: (entry?: Entry) => void;
}

function toneOf({ kind, result, error }: Entry): string | undefined {
  if (kind === 'fault' || result === 'error' || result === 'abort') return 'bad';
  return error || result === 'interrupted' ? 'warn' : undefined;
}

function wordsOf({ kind, title, from, detail }: Entry): [title: string, detail?: string] {
  if (kind !== 'transition') return [title, detail];
  if (!from) return [pathOf(title), 'The machine started here'];
  const [left, entered] = [from.split('.'), title.split('.')];
  const parting = left.findIndex((name, depth) => name !== entered[depth]);
  return [pathOf(title), `from ${left.slice(parting).join(' › ')}`];
}

function EntryText({ entry, now }: { entry: Entry; now: number }): JSX.Element {
  const { at, durationMs, result, error, times } = entry;
  const [title, detail] = wordsOf(entry);
  const date = dateUnlessToday(at);
  const problem = [result !== 'done' && result, error].filter(Boolean).join(': ');
  return (
    <>
      <time dateTime={new Date(at).toISOString()}>
        {timeOfDay(at)} {date && <span>{date}</span>}
      </time>
      <i />
      <span class="what">
        <b>{title}</b> {times && <span class="tag">×{times}</span>}
        {detail && <small class="muted">{detail}</small>}
        {problem && <small class="error">{problem}</small>}
      </span>
      <span class="took">{durationMs === undefined ? `${duration(now - at)}…` : preciseDuration(durationMs)}</span>
    </>
  );
}

export function Timeline({ entries, chosen, now, choose }: TimelineProps): JSX.Element {
  const list = useRef<HTMLOListElement>(null);
  useEffect(() => {
    list.current?.querySelector('[aria-pressed="true"]')?.scrollIntoView({ block: 'nearest' });
  }, [chosen?.id]);
  return (
    <section class="card timeline" aria-label="Timeline">
      <h2>Timeline</h2>
      <ol ref={list} onKeyDown={(event) => moveFocus(event, 'button')?.click()}>
        {entries.map((entry) => (
          <li key={entry.id}>
            <button
              type="button"
              data-kind={entry.kind}
              data-state={entry.moment.state}
              data-tone={toneOf(entry)}
              aria-pressed={entry === chosen}
              tabIndex={entry === (chosen ?? entries[0]) ? 0 : -1}
              onClick={() => choose(entry)}
            >
              <EntryText entry={entry} now={now} />
            </button>
          </li>
        ))}
      </ol>
    </section>
  );
}
