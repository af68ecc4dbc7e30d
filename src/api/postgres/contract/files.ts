import { z } from 'zod';
import { statusProblem } from '../../common/cluster-status.ts';

export const describedRepository = z.object({
  id: z.string().describe('A hash of the location.'),
  name: z.string().optional(),
  location: z.string(),
  options: z.record(z.string(), z.union([z.string(), z.number()])).describe("pgBackRest's."),
  ca: z.string().optional(),
  host: z.string().optional().describe('Since version 2. The server, where no option names it whole.'),
  files: z
    .record(z.string(), z.string())
    .optional()
    .describe("Since version 2. pgBackRest's options that name a file, each with what that file holds."),
  mount: z.string().optional().describe('Since version 2. The volume that it is on must be mounted here.'),
  problem: statusProblem.optional().describe('Why it cannot be used.'),
});
export type DescribedRepository = z.output<typeof describedRepository>;

/** How to log in to another PostgreSQL server. */
export const login = z.object({
  parameters: z.record(z.string(), z.string().optional()).describe("libpq's."),
  uri: z.string().optional(),
  ca: z.string().optional(),
  certificate: z.string().optional(),
  key: z.string().optional(),
});
export type Login = z.output<typeof login>;

/** remotes.json, which changes while a pod runs. It holds secrets. */
export const remotes = z.object({
  cluster: z.object({ namespace: z.string(), name: z.string(), uid: z.string() }),
  repositories: z.array(
    describedRepository.extend({
      name: z.string(),
      mayTakeOver: z.boolean(),
      whenBehind: z.enum(['skip', 'keep']).optional().describe('Since version 2.'),
    }),
  ),
  jobs: z.number().optional().describe('Since version 2. How many processes move data at once.'),
  dumpsToKeep: z.record(z.string(), z.number()).describe('By schedule.'),
  standby: z.object({
    primary: z.union([login, z.object({ problem: statusProblem })]).optional(),
    repository: describedRepository.optional(),
  }),
});

/** host.json, which changes while a host's containers run. */
export const hostFile = z.object({
  address: z.string(),
  patroniPort: z.number(),
  etcd: z.array(z.string()).describe('ADDRESS:PORT of each voter.'),
  peers: z.array(z.string()),
  virtualIPs: z.array(
    z.object({ name: z.string(), address: z.string(), interface: z.string().optional(), routerID: z.number() }),
  ),
});

/** queries.json, and the input of `howdah-metrics --try`. */
export const metricQueries = z.array(
  z.object({
    name: z.string(),
    query: z.string(),
    database: z.string(),
    target: z.enum(['primary', 'replicas', 'all']),
    labels: z.array(z.string()),
    counters: z.array(z.string()),
  }),
);
