import { z } from 'zod';

/** What an instance found on its volume. */
export const volumeReport = z.union([
  z.object({ holds: z.enum(['nothing', 'unreadable']), problem: z.string().optional() }),
  z.object({
    holds: z.literal('data'),
    version: z.number(),
    systemID: z.string(),
    timeline: z.number(),
    lsn: z.string(),
    wasPrimary: z.boolean(),
  }),
]);
export type VolumeReport = z.output<typeof volumeReport>;

/** A primary's timeline, where each earlier one ended, and where its oldest WAL begins. */
const primaryWAL = z.object({ timeline: z.number(), history: z.record(z.string(), z.string()), oldest: z.number() });
export type PrimaryWAL = z.output<typeof primaryWAL>;

/** The output of `howdah-probe`: what Patroni does not publish. */
export const probeOutput = z.object({
  diskBytes: z.number(),
  usedBytes: z.number(),
  walBytes: z.number(),
  /** A clone, a rewind or a crash recovery is under way. */
  busy: z.boolean(),
  volume: volumeReport.optional(),
  /** Absent while PostgreSQL does not answer. */
  server: z
    .object({
      settingsVersion: z.string().nullable(),
      pendingRestart: z.array(z.string()),
      slots: z.array(z.object({ name: z.string(), lost: z.boolean() })),
      databases: z.array(z.string()),
      libraries: z.array(z.string()),
      wal: primaryWAL.optional(),
    })
    .optional(),
});

export type ProbeOutput = z.output<typeof probeOutput>;

export interface Probe extends ProbeOutput {
  at: number;
  podUID: string;
  /** Since when probes have found `volume` the same, and nothing at work on it. */
  unchangedSince: number;
  /** Since when probes have found the server on other settings than Patroni was given. */
  behindSince?: number;
}
