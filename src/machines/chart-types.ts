import type { State } from '../api/cluster-status.ts';
import type { Command, CommandType, Outcome } from '../api/commands.ts';
import type { Observation } from '../api/observation.ts';

/** The chart's parallel regions that run commands. Each runs one at a time. */
export type Region = 'lifecycle' | 'upkeep' | 'routing' | 'reporting';

/** A place in the chart where rules choose what happens next. */
export type StepName = 'starting' | 'serving' | 'stopping' | 'releasing' | 'upkeep' | 'routing' | 'reporting';

/** What the chart's guards may ask. */
export type Fact = 'deleting' | 'established' | 'complete' | 'serving' | 'blocked' | 'edited';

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
  state: State;
  decisions: Partial<Record<Region, Decision>>;
  setbacks: Record<string, Setback>;
  /** A deadline that has passed, and the generation that it passed for. */
  overdue?: { reason: string; generation?: number };
}

export interface Task {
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
  /** Never rejects. */
  perform(task: Task, signal: AbortSignal): Promise<Outcome>;
}

export interface ChartContext extends Situation {
  ports: Ports;
}

/** `CHANGED` comes from outside. The chart raises the others. */
export type ChartEvent = { type: 'CHANGED' } | { type: 'OBSERVED' } | { type: 'DECIDED' };

/** Which commands may run in which step. */
export const stepCommands: Record<StepName, CommandType[]> = {
  starting: ['SetGate', 'EnsureResource', 'RestartInstance', 'RemoveResource'],
  serving: ['SetGate', 'EnsureResource', 'RestartInstance'],
  stopping: ['RemoveResource'],
  releasing: ['RemoveResource', 'SetFinalizer'],
  upkeep: [
    'SetFinalizer',
    'WriteStatus',
    'RemoveResource',
    'EnsureResource',
    'EnsureCertificates',
    'AcceptSettings',
    'ConfigurePatroni',
    'EnsureRoleSecret',
    'EnsureRole',
    'PatchMetadata',
  ],
  routing: ['UnlabelPrimary', 'EnsureService'],
  reporting: ['WriteStatus'],
};
