import { z } from 'zod';
import { commonStatus } from '../common/cluster-status.ts';
import type { CommonCluster } from '../common/cluster.ts';
import { cel, objectName } from '../common/fields.ts';
import type { FailoverSpec } from './failover-spec.ts';

const user = z.object({
  name: z.string().describe('Its name.'),
  secret: z.string().optional().describe('The Secret that logs in as it.'),
  problem: z.string().optional().describe('Why it is not as the spec defines it.'),
});

export const failoverStatus = commonStatus.extend({
  readySentinels: z.string().optional().describe('Ready Sentinels out of all, as in `2/3`.'),
  users: z.array(user).optional().describe('The users that Howdah manages.'),
  configProblem: z.string().optional().describe('Why `config` is refused. The last that was accepted stays in force.'),
  appliedGeneration: z.int().optional().describe('The generation whose settings and users were last taken up.'),
});

export type FailoverStatus = z.output<typeof failoverStatus>;

export interface Failover extends CommonCluster {
  spec: FailoverSpec;
  status: FailoverStatus;
}

export const redisOperationSpec = z
  .strictObject({
    cluster: objectName.describe('The RedisFailover, in the same namespace.'),
    type: z.enum(['Switchover', 'Restart', 'Rebuild']).describe('What to do.'),
    instance: objectName
      .optional()
      .describe(
        'The next master, or the server to restart or rebuild. Switchover defaults to the best, and Restart to all.',
      ),
    dataID: z.string().max(128).optional().describe("Refused unless it is the group's `status.dataID`."),
  })
  .meta(
    cel(
      { rule: 'self == oldSelf', message: 'an operation cannot be edited: make another' },
      {
        rule: "has(self.instance) || self.type != 'Rebuild'",
        fieldPath: '.instance',
        message: 'Rebuild needs an instance',
      },
    ),
  );
