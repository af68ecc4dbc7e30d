import { z } from 'zod';
import { statusProblem } from '../../common/cluster-status.ts';
import { volumeReport } from './gate.ts';

/** A primary's timeline, where each earlier one ended, and where its oldest WAL begins. */
const primaryWAL = z.object({ timeline: z.number(), history: z.record(z.string(), z.string()), oldest: z.number() });
export type PrimaryWAL = z.output<typeof primaryWAL>;

/** What Patroni does not publish. */
export const probeOutput = z.object({
  diskBytes: z.number(),
  usedBytes: z.number(),
  walBytes: z.number(),
  walDisk: z
    .object({ diskBytes: z.number(), usedBytes: z.number() })
    .optional()
    .describe('Since version 2. The WAL volume, if there is one.'),
  busy: z.boolean().describe('A clone, a rewind or a crash recovery is under way.'),
  volume: volumeReport.optional(),
  replaying: z.string().optional().describe('Since version 2. The segment that PostgreSQL is replaying.'),
  server: z
    .object({
      settingsVersion: z.string().nullable(),
      pendingRestart: z.array(z.string()),
      slots: z.array(z.object({ name: z.string(), lost: z.boolean() })),
      databases: z.array(z.string()),
      libraries: z.array(z.string()),
      wal: primaryWAL.optional(),
    })
    .optional()
    .describe('Absent while PostgreSQL does not answer.'),
});
export type ProbeOutput = z.output<typeof probeOutput>;

export const standbyOutput = z.object({
  streaming: z.boolean(),
  lsn: z.string(),
  replayed: z.number().nullable().describe('When the last replayed commit was made, in seconds since 1970.'),
  lag: z.number().nullable().describe('In bytes.'),
  problems: z.array(statusProblem),
});

/** The texts of postgresql.conf and pg_hba.conf. */
export const settingsToCheck = z.object({ conf: z.string(), hba: z.string() });
export type SettingsToCheck = z.output<typeof settingsToCheck>;

/** Plain text, which is blank if PostgreSQL has none. */
export const settingsRefusals = z.string();

/** The image hands it to Patroni's REST API as it is. */
export const patroniRequest = z.object({
  leader: z.string().optional(),
  candidate: z.string().optional(),
  restart_pending: z.boolean().optional(),
});
export type PatroniRequest = z.output<typeof patroniRequest>;

export const patroniAnswer = z.object({ ok: z.boolean(), text: z.string() });
export type PatroniAnswer = z.output<typeof patroniAnswer>;

export const failingQueries = z.array(z.object({ name: z.string(), problem: z.string() }));

/** How many pieces of a data directory have arrived. */
export const receivedPieces = z.number();
