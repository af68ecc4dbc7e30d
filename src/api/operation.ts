import { z } from 'zod';
import { cel, objectName } from './fields.ts';
import type { LiveObject } from './objects.ts';

export const operationSpec = z
  .strictObject({
    cluster: objectName.describe('The cluster, in the same namespace.'),
    type: z.enum(['Switchover', 'Restart', 'Rebuild', 'Failover']).describe('What to do.'),
    instance: objectName
      .optional()
      .describe(
        'The next primary, or the instance to restart or rebuild. Switchover defaults to the best, and Restart to all.',
      ),
    dataID: z
      .string()
      .max(128)
      .optional()
      .describe("Refused unless it is the cluster's `status.dataID`. Failover needs it."),
    acceptDataLoss: z.boolean().optional().describe('Failover needs it to be true.'),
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
        rule: "self.type != 'Failover' || has(self.dataID)",
        fieldPath: '.dataID',
        message: "Failover needs the cluster's status.dataID",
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
    ),
  );

export const operationStatus = z.object({
  phase: z.enum(['Pending', 'Running', 'Succeeded', 'Failed']).optional().describe('How far it has come.'),
  message: z.string().optional().describe('What it waits for, what it did, or why it failed.'),
  startedAt: z.string().optional().describe('When it began to run.'),
  finishedAt: z.string().optional().describe('When it ended.'),
  sequence: z.string().optional().describe('Orders operations that were made in the same second.'),
  clusterUID: z.string().optional().describe('The cluster that it began on.'),
  from: z.string().optional().describe('The primary when it began.'),
  to: z.string().optional().describe('The primary that it is to end with.'),
  replaces: z.array(z.string()).optional().describe('The UIDs of the pods to restart, or of the volume to rebuild.'),
});

export type OperationStatus = z.output<typeof operationStatus>;

export interface Operation extends LiveObject {
  spec: z.output<typeof operationSpec>;
  status?: OperationStatus;
}

export function isFinished({ status }: Operation): boolean {
  return status?.phase === 'Succeeded' || status?.phase === 'Failed';
}

export function sequenceOf({ status, metadata }: Operation): string {
  return status?.sequence ?? metadata.resourceVersion;
}

/** The unfinished operations among these objects: the one that runs, and then the others as they were made. */
export function queueOf(objects: LiveObject[]): Operation[] {
  const made = ({ metadata }: Operation): number => Date.parse(metadata.creationTimestamp ?? '');
  const runs = ({ status }: Operation): number => Number(status?.phase === 'Running');
  return (objects.filter(({ kind }) => kind === 'PostgresOperation') as Operation[])
    .filter((operation) => !isFinished(operation))
    .sort((a, b) => runs(b) - runs(a) || made(a) - made(b) || Number(BigInt(sequenceOf(a)) - BigInt(sequenceOf(b))));
}
