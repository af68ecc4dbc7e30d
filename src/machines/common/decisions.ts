import type { Command } from '../../actors/common/actor.ts';
import type { Notice } from '../../api/common/events.ts';
import type { CommonRule, Verdict } from '../cluster/types.ts';

export function stalled(cause: string, reason: string): Verdict {
  return { reason, problem: { cause, stalled: true } };
}

/** Wrong, but it may mend by itself. */
export function troubled(cause: string, reason: string): Verdict {
  return { reason, problem: { cause, stalled: false } };
}

export function announce(reason: string, message: string): Notice[] {
  return [{ type: 'Normal', reason, message }];
}

export function warn(reason: string, message: string): Notice[] {
  return [{ type: 'Warning', reason, message }];
}

/** The rule's repairs, without its waits, for a step that must not stop for them. */
export function withoutWaits<C extends Command, O>(rule: CommonRule<C, O>): CommonRule<C, O> {
  return (observation, situation) => [rule(observation, situation) ?? []].flat().filter(({ command }) => command);
}
