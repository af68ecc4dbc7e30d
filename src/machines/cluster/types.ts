import type { Command } from '../../actors/common/actor.ts';
import type { State } from '../../api/common/states.ts';
import type { CommonObservation, Deadline } from '../../observe/common/observation.ts';

/** The chart's parallel regions that run commands. Each runs one at a time. */
export const REGIONS = [
  'lifecycle',
  'hosts',
  'upkeep',
  'routing',
  'checking',
  'operations',
  'access',
  'archiving',
  'backups',
  'drills',
  'import',
  'reporting',
] as const;
export type Region = (typeof REGIONS)[number];

export interface Problem {
  /** One word, for a condition's or an Event's reason. */
  cause: string;
  /** It will not pass without a change. */
  stalled: boolean;
}

/** What a rule says: run this command, or wait. With no type of command, it can only wait. */
export interface Decision<C extends Command = never> {
  reason: string;
  command?: C;
  /** When to decide again, if nothing else happens. */
  until?: number;
  problem?: Problem;
  /** It takes as long as the data is large, and `reason` says how far it has come. */
  isLengthy?: boolean;
}

/** With the rule that made it. */
export interface RuleDecision extends Decision<Command> {
  rule: string;
  /** It waits because the command that it would run failed. */
  backingOff?: boolean;
}

export type RuleResult<C extends Command = never> = Decision<C> | Decision<C>[] | undefined;

/** Pure. It says nothing when it has nothing to do or to wait for. */
export type CommonRule<C extends Command = never, O = CommonObservation> = (
  observation: O,
  context: CommonContext<O>,
) => RuleResult<C>;

/** A command that has run and is still wanted, and when it may run again. */
export interface Backoff {
  region: Region;
  type: string;
  attempts: number;
  until: number;
  reason: string;
  problem?: Problem;
}

/** All that rules and guards know. */
export interface CommonContext<O = CommonObservation> {
  observation: O;
  state: State;
  decisions: Partial<Record<Region, RuleDecision>>;
  backoffs: Record<string, Backoff>;
  /** The lifecycle's last deadline. It has one at a time. */
  deadline?: Deadline & { afterMs: number; isRunning: boolean };
  /** The one that was running when the last operator stopped, until the chart is back in its state. */
  inheritedDeadline?: Deadline;
  /** A deadline that has passed, and the generation that it passed for. */
  overdue?: { reason: string; waitedFor?: string; generation?: number };
}

/** `CHANGED` comes from outside. The chart raises the others. */
export type ChartEvent = { type: 'CHANGED' } | { type: 'OBSERVED' } | { type: 'DECIDED' };
