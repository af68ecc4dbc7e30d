import type { ProbeOutput } from './contract/commands.ts';

export type { PrimaryWAL, ProbeOutput } from './contract/commands.ts';
export { type VolumeReport, volumeReport } from './contract/gate.ts';

export interface Probe extends ProbeOutput {
  at: number;
  podUID: string;
  /** Since when probes have found `volume` the same, and nothing at work on it. */
  unchangedSince: number;
  /** Since when probes have found the server on other settings than Patroni was given. */
  behindSince?: number;
}
