import type { Command, Outcome } from '../../actors/postgres/commands.ts';
import type { PauseMode } from '../../api/common/pause.ts';
import type { RestoreStatus } from '../../api/postgres/backup-status.ts';
import type { State } from '../../api/postgres/cluster-status.ts';
import type { Observation } from '../../observe/postgres/observation.ts';
import type { stepCommands } from './step-commands.ts';

/** The chart's parallel regions that run commands. Each runs one at a time. */
export type Region =
  | 'lifecycle'
  | 'hosts'
  | 'upkeep'
  | 'routing'
  | 'checking'
  | 'operations'
  | 'access'
  | 'archiving'
  | 'backups'
  | 'drills'
  | 'reporting';

/** A place in the chart where rules choose what happens next. */
export type StepName = keyof typeof stepCommands;

/** What the chart's guards may ask. */
export type Fact =
  | 'deleting'
  | 'established'
  | 'complete'
  | 'serving'
  | 'settled'
  | 'quiet'
  | 'blocked'
  | 'edited'
  | 'overdueWithNoPrimary'
  | 'backingUp'
  | 'drilling';

/** Some facts come with time alone, such as a lock that expires. */
export const LOOK_AGAIN_MS = 5000;

/** The job that is due. There is never more than one. */
export type Phase =
  | PauseMode
  | 'seed'
  | 'beginRestore'
  | RestoreStatus['stage']
  | 'beginSwitchover'
  | 'switchover'
  | 'beginRebuild'
  | 'rebuild'
  | 'scaleDown'
  | 'restartReplica'
  | 'restartPrimary'
  | 'awaitMembers';

export interface Problem {
  /** One word, for a condition's or an Event's reason. */
  cause: string;
  /** It will not pass without a change. */
  stalled: boolean;
}

/** What a rule says: run this command, or wait. */
export interface Verdict {
  reason: string;
  command?: Command;
  /** When to look again, if nothing else happens. */
  until?: number;
  problem?: Problem;
}

export interface Decision extends Verdict {
  rule: string;
  /** It waits because the command that it would run failed. */
  backingOff?: boolean;
}

/** The back-off of one command. */
export interface Setback {
  region: Region;
  attempts: number;
  until: number;
  reason: string;
  problem?: Problem;
}

/** All that rules know. */
export interface Situation {
  observation: Observation;
  phase?: Phase;
  state: State;
  decisions: Partial<Record<Region, Decision>>;
  setbacks: Record<string, Setback>;
  /** A deadline that has passed, and the generation that it passed for. */
  overdue?: { reason: string; waitedFor?: string; generation?: number };
}

export interface Invocation {
  command: Command;
  region: Region;
  reason: string;
  situation: Situation;
}

/** The chart knows lifecycles. All that it knows of PostgreSQL and Kubernetes comes through these. */
export interface Ports {
  observe(): Observation;
  /** In order of priority. */
  verdicts(step: StepName, situation: Situation): Decision[];
  holds(fact: Fact, situation: Situation): boolean;
  phase(observation: Observation): Phase | undefined;
  /** Never rejects. */
  perform(invocation: Invocation, signal: AbortSignal): Promise<Outcome>;
}

export interface ChartContext extends Situation {
  ports: Ports;
}

/** `CHANGED` comes from outside. The chart raises the others. */
export type ChartEvent = { type: 'CHANGED' } | { type: 'OBSERVED' } | { type: 'DECIDED' };
