import type { Command, CommonOutcome } from '../../actors/common/actor.ts';
import type { CommonContext, Region, RuleDecision, Setback } from './types.ts';

type Setbacks = CommonContext['setbacks'];

const FIRST_PAUSE_MS = 250;
const LONGEST_PAUSE_MS = 30_000;
/** A command may be needed again at once, a cache being behind. Past this, something is undoing it. */
const FREE_REPEATS = 5;
/** A fault that may pass is only reported once it has not. */
const QUIET_FAILURES = 3;

const keyOf = (region: Region, { type, subject }: Command): string => `${region} ${type} ${subject}`;
const pause = (attempts: number): number => Math.min(FIRST_PAUSE_MS * 2 ** attempts, LONGEST_PAUSE_MS);

function setbackAfter(
  outcome: CommonOutcome,
  attempts: number,
): Pick<Setback, 'reason' | 'problem'> & { pauseMs: number } {
  switch (outcome.result) {
    case 'done':
      return {
        pauseMs: attempts < FREE_REPEATS ? 0 : pause(attempts - FREE_REPEATS),
        reason: 'it was done, and is needed again',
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
  setbacks: Setbacks,
  region: Region,
  command: Command,
  outcome: CommonOutcome,
  now: number,
): Setbacks {
  const key = keyOf(region, command);
  const attempts = setbacks[key]?.attempts ?? 0;
  const { pauseMs, ...rest } = setbackAfter(outcome, attempts);
  const counted = outcome.result === 'retry' ? attempts : attempts + 1;
  return { ...setbacks, [key]: { ...rest, region, type: command.type, attempts: counted, until: now + pauseMs } };
}

export interface Choice {
  decision?: RuleDecision;
  setbacks: Setbacks;
}

/**
 * The first verdict wins, but a command in back-off lets later ones by, so that it starves none.
 * A command that is no longer wanted loses its back-off.
 */
export function choose(verdicts: RuleDecision[], region: Region, setbacks: Setbacks, now: number): Choice {
  const wanted = new Set(verdicts.flatMap(({ command }) => (command ? [keyOf(region, command)] : [])));
  const kept = Object.fromEntries(
    Object.entries(setbacks).filter(([key, of]) => of.region !== region || wanted.has(key)),
  );
  let soonest: RuleDecision | undefined;
  for (const verdict of verdicts) {
    if (!verdict.command) {
      const until = Math.min(verdict.until ?? Infinity, soonest?.until ?? Infinity);
      return { decision: { ...(verdict.problem ? verdict : (soonest ?? verdict)), until }, setbacks: kept };
    }
    const setback = kept[keyOf(region, verdict.command)];
    if (!setback || setback.until <= now) return { decision: verdict, setbacks: kept };
    if (setback.until < (soonest?.until ?? Infinity)) {
      const reason = setback.problem ? setback.reason : `${verdict.reason}: ${setback.reason}`;
      soonest = { rule: verdict.rule, reason, until: setback.until, backingOff: true };
    }
  }
  return { decision: soonest, setbacks: kept };
}
