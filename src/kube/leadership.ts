import type { Shards } from './shards.ts';

export const DURATION_MS = 15_000;
/** A leader stops writing this long after its last renewal, well before another may take over. */
export const TRUST_MS = 10_000;
export const RENEW_MS = 2000;

export interface Candidate {
  namespace: string;
  name: string;
  identity: string;
}

/** Told each time that the shards change. It resolves when the work on all others has ended. */
export type OnLead = (shards: Shards) => Promise<void>;

/** Which clusters this replica may run. It goes by the process's own monotonic clock, so clocks need not agree. */
export interface Leadership {
  /** As of this very moment. */
  readonly shards: Shards;
  /** Campaigns until aborted. */
  run(signal: AbortSignal, onLead: OnLead): Promise<void>;
  /** Lets other replicas take over at once. */
  release(): Promise<void>;
}
