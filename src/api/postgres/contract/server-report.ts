import { z } from 'zod';

export const PERCENT_STEP = 5;

/** Since version 2. What would otherwise be polled. It is the field `serverReport` of Patroni's member record. */
export const serverReport = z.object({
  startedAt: z.number().describe('When PostgreSQL started, in seconds since 1970.'),
  settingsVersion: z.string().nullable().describe('The one that PostgreSQL has loaded.'),
  lostSlots: z.array(z.string()),
  percentUsed: z.number().describe(`Of the data volume, rounded up to a multiple of ${PERCENT_STEP}.`),
  walPercentUsed: z.number().optional().describe('The same of the WAL volume, if there is one.'),
  walBytes: z.number().describe('Rounded up, by less than an eighth.'),
  catalogs: z
    .string()
    .optional()
    .describe(
      'On a primary that can tell. It takes a new value after a change to a role, a database, a schema, an extension or a privilege.',
    ),
});
export type ServerReport = z.output<typeof serverReport>;
