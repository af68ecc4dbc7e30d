import type { State } from '../api/common/states.ts';

// All that the debug endpoint serves. Each field is copied by name, so no Secret or manifest can come along.

export interface OperatorView {
  leading: boolean;
  /** The operator's clock, which all other times are on. */
  now: number;
}

export interface MemberView {
  name: string;
  role: 'primary' | 'replica' | 'unknown';
  ready: boolean;
  /** In a word or two, such as `streaming` or `no pod`. */
  condition: string;
  streamsFrom?: string;
  synchronous: boolean;
  lagBytes?: number;
  timeline?: number;
  node?: string;
}

export interface DecisionView {
  region: string;
  rule: string;
  reason: string;
  command?: string;
}

/** What keeps the rules from making changes. */
export interface HoldView {
  by: 'pause' | 'window';
  /** It names the pause or the windows, and what is held back. */
  reason: string;
}

export interface TimerView {
  /** The state that it belongs to. */
  node: string;
  name: string;
  from: number;
  until: number;
}

export interface Summary {
  state: State;
  /** What it is doing or waiting for. */
  step: string;
  problem?: { cause: string; stalled: boolean };
}

/** One machine at one time. */
export interface Moment extends Summary {
  at: number;
  /** The innermost active state of each region. */
  active: string[];
  /** The edges of the last transition. */
  taken: number[];
  decisions: DecisionView[];
  holds: HoldView[];
  timers: TimerView[];
  members: MemberView[];
}

export interface Entry {
  id: number;
  kind: 'transition' | 'command' | 'wait' | 'fault';
  region: string;
  /** The state that was entered, the command, or the rule that waits. */
  title: string;
  /** The state that was left. */
  from?: string;
  detail?: string;
  at: number;
  /** Not set while it lasts. */
  durationMs?: number;
  result?: 'done' | 'retry' | 'abort' | 'error' | 'interrupted';
  error?: string;
  /** How often it came about in a row, if more than once. */
  times?: number;
  moment: Moment;
}

export interface ClusterRow extends Summary {
  namespace: string;
  name: string;
  since: number;
  /** It was in this state already when its machine started, so `since` is only the latest that it can be. */
  sinceStart: boolean;
  primary?: string;
  ready: number;
  instances: number;
  /** Of the replica that is furthest behind. */
  lagBytes?: number;
}

export interface ClusterView extends ClusterRow {
  moment: Moment;
}

/** One server-sent event: how a keyed collection has changed since the last. */
export interface Patch<Item> {
  operator: OperatorView;
  put: [key: string, item: Item][];
  drop: string[];
}

/** In a cluster's stream, the key of its view. Every other item is an entry of its timeline. */
export const VIEW_KEY = 'cluster';
