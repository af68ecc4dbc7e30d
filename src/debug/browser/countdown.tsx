import type { JSX } from 'preact';
import type { TimerView } from '../views.ts';
import { duration } from './format.ts';

/** The time that is left, beside a ring that empties. */
export function Countdown({ timer, now }: { timer: TimerView; now: number }): JSX.Element {
  const whole = Math.max(timer.until - timer.from, 1);
  const left = Math.min(Math.max(timer.until - now, 0), whole);
  return (
    <span class="countdown" title={timer.name} data-timer={timer.name}>
      <i style={{ '--left': left / whole }} />
      {duration(left + 999)}
    </span>
  );
}
