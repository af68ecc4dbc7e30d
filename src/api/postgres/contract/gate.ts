import { z } from 'zod';

/** Who may start Patroni. It is the annotation howdah.dev/gate, and on hosts a key in etcd. */
export const gate = z.object({
  first: z.string().optional().describe('This pod may start while the gate is shut.'),
  initdb: z.array(z.string()).optional().describe('With these options, the first pod makes new data if it has none.'),
  open: z.boolean().optional(),
  fenced: z.array(z.string()).optional().describe('Since version 2. These pods wait, whatever else it says.'),
  replicated: z
    .boolean()
    .optional()
    .describe('Since version 2, and for the operator alone. A replica has every commit.'),
});

/** What an instance found on its volume. It is the annotation howdah.dev/volume-report, and on hosts a file. */
export const volumeReport = z.union([
  z.object({
    holds: z.enum(['nothing', 'unreadable']),
    problem: z.string().optional(),
    isHalfRewound: z.boolean().optional().describe('Since version 2. Its WAL can still be archived.'),
  }),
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

/** A key in etcd, with POD@ADDRESS for each host that may take part. */
export const admittedHosts = z.array(z.string());
