import type { ProbeOutput } from '../../api/postgres/contract/commands.ts';
import type { DiskUse } from '../common/instance.ts';

export interface ProbeResult extends ProbeOutput, Pick<DiskUse, 'dataBytes'> {
  at: number;
  podUID: string;
  /** Since when probes have found `volume` the same, with nothing at work on it and no rewind held back. */
  unchangedSince: number;
  /** Since when probes have found the server on other settings than Patroni was given. */
  behindSince?: number;
  /** Since when probes have found no server, though Patroni says that it runs. */
  silentSince?: number;
  /** The most `usedBytes` that an earlier probe of this pod has found. */
  mostUsedBefore?: number;
}
