import type { ProbeOutput } from '../../api/postgres/contract/commands.ts';

export interface ProbeResult extends ProbeOutput {
  at: number;
  podUID: string;
  /** Since when probes have found `volume` the same, and nothing at work on it. */
  unchangedSince: number;
  /** Since when probes have found the server on other settings than Patroni was given. */
  behindSince?: number;
}
