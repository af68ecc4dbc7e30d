import type { JSX } from 'preact';
import { isWithin } from '../../machines/graph/arrows.ts';
import type { HoldView, Moment } from '../views.ts';
import { Countdown } from './countdown.tsx';

/** These come and go with every probe and write of status, and their own cards show them. */
const ROUTINE = new Set(['checking', 'access', 'archiving', 'reporting']);

const HOLDERS: Record<HoldView['by'], string> = { pause: 'pause', window: 'maintenance window' };

function purposeOf(timer: string): string {
  if (timer === 'observeAgain' || timer === 'rest') return 'to the next observation';
  return timer.endsWith('Wake') ? 'left to wait' : `to the ${timer.replace(/Deadline$/, ' deadline')}`;
}

/** The rule that fired in each region, its reason, the clocks that run against it, and what holds changes back. */
export function Rules({ moment, now }: { moment: Moment; now: number }): JSX.Element {
  const decisions = moment.decisions
    .filter(({ region }) => !ROUTINE.has(region))
    .sort((a, b) => Number(b.region === 'lifecycle') - Number(a.region === 'lifecycle'));
  return (
    <section class="card rules" aria-label="Why">
      <h2>Why</h2>
      {decisions.length + moment.holds.length === 0 && <p class="muted">No rule has anything to do, or to wait for.</p>}
      {decisions.map(({ region, rule, reason, command }) => (
        <div key={region} class="rule">
          <div class="facts">
            <span class="muted">{region}</span>
            <code>{rule}</code>
            <span class="muted">{command ? `runs ${command}` : 'waits'}</span>
          </div>
          <p>{reason}</p>
          <div class="facts muted">
            {moment.timers
              .filter(({ node }) => isWithin(node, region))
              .map((timer) => (
                <span key={timer.node + timer.name}>
                  <Countdown timer={timer} now={now} /> {purposeOf(timer.name)}
                </span>
              ))}
          </div>
        </div>
      ))}
      {moment.holds.map(({ by, reason }) => (
        <div key={by} class="rule">
          <div class="facts">
            <span class="tag" data-tone="warn">
              {HOLDERS[by]}
            </span>
            <span class="muted">holds changes back</span>
          </div>
          <p>{reason}</p>
        </div>
      ))}
    </section>
  );
}
