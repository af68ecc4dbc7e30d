import { z } from 'zod';
import { cel, databaseName, objectName } from '../common/fields.ts';
import type { LiveObject } from '../common/objects.ts';
import { runStatus } from '../common/run.ts';
import { operationRestore } from './restore-spec.ts';

export const operationSpec = z
  .strictObject({
    cluster: objectName.describe('The cluster, in the same namespace.'),
    type: z.enum(['Switchover', 'Restart', 'Rebuild', 'Failover', 'Restore', 'Drill']).describe('What to do.'),
    instance: objectName
      .optional()
      .describe(
        'The next primary, or the instance to restart or rebuild. Switchover defaults to the best, and Restart to all.',
      ),
    dataID: z
      .string()
      .max(128)
      .optional()
      .describe("Refused unless it is the cluster's `status.dataID`. Failover and Restore need it."),
    acceptDataLoss: z.boolean().optional().describe('Failover needs it to be true.'),
    restore: operationRestore
      .optional()
      .describe("For Restore and Drill. Default: all of the cluster's first repository."),
    query: z
      .string()
      .min(1)
      .max(8192)
      .optional()
      .describe('A Drill fails if this does, or if it answers `false` or null.'),
    database: databaseName.optional().describe('Where the query runs. Default: `app`, or without it `postgres`.'),
  })
  .meta(
    cel(
      { rule: 'self == oldSelf', message: 'an operation cannot be edited: make another' },
      {
        rule: "has(self.instance) || !(self.type in ['Rebuild', 'Failover'])",
        fieldPath: '.instance',
        message: 'Rebuild and Failover need an instance',
      },
      {
        rule: "!(self.type in ['Failover', 'Restore']) || has(self.dataID)",
        fieldPath: '.dataID',
        message: "Failover and Restore need the cluster's status.dataID",
      },
      {
        rule: "self.type != 'Failover' || (has(self.acceptDataLoss) && self.acceptDataLoss)",
        fieldPath: '.acceptDataLoss',
        message: 'Failover can lose acknowledged commits, so it needs acceptDataLoss: true',
      },
      {
        rule: "self.type == 'Failover' || !has(self.acceptDataLoss)",
        fieldPath: '.acceptDataLoss',
        message: 'only Failover takes acceptDataLoss',
      },
      {
        rule: "self.type in ['Restore', 'Drill'] ? !has(self.instance) : !has(self.restore)",
        message: 'only Restore and Drill take restore, and they take no instance',
      },
      {
        rule: "has(self.query) ? self.type == 'Drill' : !has(self.database)",
        message: 'only Drill takes a query, and only a query takes a database',
      },
    ),
  );

export const operationStatus = runStatus.extend({
  queuedBehind: z.string().optional().describe('The UID of the operation that it last waited for.'),
  from: z.string().optional().describe('The primary when it began.'),
  to: z.string().optional().describe('The primary that it is to end with.'),
  replaces: z.array(z.string()).optional().describe('The UIDs of the pods to restart, or of the volume to rebuild.'),
  durationSeconds: z.int().optional().describe('How long a drill took.'),
});

export type OperationStatus = z.output<typeof operationStatus>;

export interface Operation extends LiveObject {
  spec: z.output<typeof operationSpec>;
  status?: OperationStatus;
}
