import { z } from 'zod';

/** Since version 2. Whether a new connection could commit. It is the field `writeCheck` of Patroni's member record. */
export const writeCheck = z.object({
  refusal: z
    .object({
      cause: z
        .string()
        .describe(
          'NotAnswering, ConnectionRefused, TooManyConnections, DiskFull, DiskReadOnly, NoStandby or Wraparound.',
        ),
      onWALVolume: z.boolean().optional().describe('The disk that is meant is the WAL volume.'),
      said: z.string().optional().describe("PostgreSQL's own words."),
    })
    .optional(),
  readOnlyByDefault: z
    .array(z.string())
    .optional()
    .describe('Up to 10 databases whose sessions begin with default_transaction_read_only on.'),
  slots: z.array(z.string()).optional().describe('The replication slots that hold WAL.'),
});
export type WriteCheck = z.output<typeof writeCheck>;
