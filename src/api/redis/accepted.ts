import { z } from 'zod';

const login = z.object({
  password: z.string(),
  /** When it was made, or first read from the user's own Secret. */
  since: z.number(),
  /** It still works for a while after its successor was published. */
  former: z.object({ password: z.string(), until: z.number().optional() }).optional(),
});

export type Login = z.output<typeof login>;

/** What the operator keeps beside the group's file: its passwords, and what a server has accepted of the spec. */
export const accepted = z.object({
  passwords: z.object({ admin: z.string(), replication: z.string(), sentinel: z.string(), sentinelClient: z.string() }),
  masterName: z.string(),
  logins: z.record(z.string(), login),
  settings: z.record(z.string(), z.string()).optional(),
  rules: z.record(z.string(), z.array(z.string())),
});

export type Accepted = z.output<typeof accepted>;
