import type { Command } from '../../actors/common/actor.ts';
import type { KubeEvent } from '../../api/common/events.ts';
import type { CommonRule, Decision } from '../cluster/types.ts';

export function stalled(cause: string, reason: string): Decision {
  return { reason, problem: { cause, stalled: true } };
}

/** Wrong, but it may mend by itself. */
export function transientProblem(cause: string, reason: string): Decision {
  return { reason, problem: { cause, stalled: false } };
}

export function normalEvent(reason: string, message: string): KubeEvent[] {
  return [{ type: 'Normal', reason, message }];
}

export function warningEvent(reason: string, message: string): KubeEvent[] {
  return [{ type: 'Warning', reason, message }];
}

/** The rule's repairs, without its waits, for a step that must not stop for them. */
export function withoutWaits<C extends Command, O>(rule: CommonRule<C, O>): CommonRule<C, O> {
  return (observation, context) => [rule(observation, context) ?? []].flat().filter(({ command }) => command);
}
