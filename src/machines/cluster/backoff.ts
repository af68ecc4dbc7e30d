import type { Command, CommonOutcome } from '../../actors/common/actor.ts';
import type { CommonContext, Region, RuleDecision, Backoff } from './types.ts';

type Backoffs = CommonContext['backoffs'];

const FIRST_PAUSE_MS = 250;
const LONGEST_PAUSE_MS = 30_000;
/** A command may be needed again at once, a cache being behind. Past this, something is undoing it. */
const FREE_REPEATS = 5;
/** An error that may pass is only reported once it has not. */
const QUIET_FAILURES = 3;

const REPEATED = 'it was done, and is needed again';

const keyOf = (region: Region, { type, subject }: Command): string => `${region} ${type} ${subject}`;
const pause = (attempts: number): number => Math.min(FIRST_PAUSE_MS * 2 ** attempts, LONGEST_PAUSE_MS);

function backoffAfter(
  outcome: CommonOutcome,
  attempts: number,
): Pick<Backoff, 'reason' | 'problem'> & { pauseMs: number } {
  switch (outcome.result) {
    case 'done':
      return {
        pauseMs: attempts < FREE_REPEATS ? 0 : pause(attempts - FREE_REPEATS),
        reason: REPEATED,
      };
    case 'retry':
      return { pauseMs: outcome.afterMs, reason: outcome.reason };
    case 'abort':
      return { pauseMs: pause(attempts + 4), reason: outcome.reason, problem: { cause: outcome.cause, stalled: true } };
    case 'error': {
      const problem = attempts < QUIET_FAILURES ? undefined : { cause: 'CommandFails', stalled: false };
      return { pauseMs: pause(attempts), reason: outcome.reason, problem };
    }
  }
}

export function afterOutcome(
  backoffs: Backoffs,
  region: Region,
  command: Command,
  outcome: CommonOutcome,
  now: number,
): Backoffs {
  const key = keyOf(region, command);
  const attempts = backoffs[key]?.attempts ?? 0;
  const { pauseMs, ...rest } = backoffAfter(outcome, attempts);
  const counted = outcome.result === 'retry' ? attempts : attempts + 1;
  return { ...backoffs, [key]: { ...rest, region, type: command.type, attempts: counted, until: now + pauseMs } };
}

export interface Choice {
  decision?: RuleDecision;
  backoffs: Backoffs;
}

/**
 * The first decision wins, but a command in back-off lets later ones by, so that it starves none.
 * A command that is no longer wanted loses its back-off.
 */
export function choose(decisions: RuleDecision[], region: Region, backoffs: Backoffs, now: number): Choice {
  const wanted = new Set(decisions.flatMap(({ command }) => (command ? [keyOf(region, command)] : [])));
  const kept = Object.fromEntries(
    Object.entries(backoffs).filter(([key, of]) => of.region !== region || wanted.has(key)),
  );
  let soonest: RuleDecision | undefined;
  for (const decision of decisions) {
    if (!decision.command) {
      const until = Math.min(decision.until ?? Infinity, soonest?.until ?? Infinity);
      return { decision: { ...(decision.problem ? decision : (soonest ?? decision)), until }, backoffs: kept };
    }
    const backoff = kept[keyOf(region, decision.command)];
    if (!backoff || backoff.until <= now) return { decision: decision, backoffs: kept };
    if (backoff.until < (soonest?.until ?? Infinity)) {
      const reason = backoff.problem ? backoff.reason : `${decision.reason}: ${backoff.reason}`;
      soonest = { rule: decision.rule, reason, until: backoff.until, backingOff: true };
    }
  }
  return { decision: soonest, backoffs: kept };
}

/** What the region does or waits for. While a command runs again, that includes why it last did not succeed. */
export function lastReasonOf({ decisions, backoffs }: CommonContext, region: Region): string | undefined {
  const { reason, command } = decisions[region] ?? {};
  const last = command && backoffs[keyOf(region, command)];
  return last && last.reason !== REPEATED ? `${reason}: ${last.reason}` : reason;
}
