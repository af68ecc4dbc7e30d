import { z } from 'zod';
import { commonStatus } from '../common/cluster-status.ts';
import type { CommonCluster } from '../common/cluster.ts';
import { monitoringStatus } from '../common/monitoring-spec.ts';
import type { FailoverSpec } from './failover-spec.ts';

const user = z.object({
  name: z.string().describe('Its name.'),
  secret: z.string().optional().describe('The Secret that logs in as it.'),
  problem: z.string().optional().describe('Why it is not as the spec defines it.'),
});

const source = z.object({
  phase: z.enum(['Copying', 'Ended']).describe('While it is `Copying`, the group takes no writes.'),
  operation: z.string().optional().describe('The UID of the Restore or the Cutover that ended it.'),
  message: z.string().optional().describe('How it ended.'),
});

const drill = z.object({
  phase: z.string().describe('`Succeeded` or `Failed`.'),
  finishedAt: z.string().describe('When it ended.'),
  message: z.string().describe('What it found.'),
});

const exposed = z.object({
  name: z.string().describe("The server's or the Sentinel's name."),
  host: z.string().describe("Its node's address."),
  port: z.int().describe('Its node port.'),
});

export const failoverStatus = commonStatus.extend({
  readySentinels: z.string().optional().describe('Ready Sentinels out of all, as in `2/3`.'),
  users: z.array(user).optional().describe('The users that Howdah manages.'),
  configProblem: z.string().optional().describe('Why `config` is refused. The last that was accepted stays in force.'),
  exposed: z.array(exposed).optional().describe('With `expose`, where clients from outside reach each member.'),
  monitoring: monitoringStatus.optional().describe('While monitoring is on.'),
  source: source.optional().describe('Where the keys came from, by `source` or a restore in place.'),
  lastBackupAt: z.string().optional().describe('When the last backup that succeeded ended.'),
  lastDrill: drill.optional().describe('The result of the last drill.'),
  purged: z
    .array(z.string())
    .optional()
    .describe('While it is being deleted: the repositories that have been dealt with.'),
  appliedGeneration: z.int().optional().describe('The generation whose settings and users were last taken up.'),
});

export type FailoverStatus = z.output<typeof failoverStatus>;

export interface Failover extends CommonCluster {
  spec: FailoverSpec;
  status: FailoverStatus;
}
