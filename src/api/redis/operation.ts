import { z } from 'zod';
import { cel, objectName } from '../common/fields.ts';
import type { LiveObject } from '../common/objects.ts';
import type { CommonOperationStatus } from '../common/operation.ts';
import { redisRestore } from './backup-spec.ts';

export const redisOperationSpec = z
  .strictObject({
    cluster: objectName.describe('The RedisFailover, in the same namespace.'),
    type: z.enum(['Switchover', 'Restart', 'Rebuild', 'Restore', 'Drill', 'Cutover']).describe('What to do.'),
    instance: objectName
      .optional()
      .describe(
        'The next master, or the server to restart or rebuild. Switchover defaults to the best, and Restart to all.',
      ),
    dataID: z
      .string()
      .max(128)
      .optional()
      .describe("Refused unless it is the group's `status.dataID`. Restore needs it."),
    restore: redisRestore
      .optional()
      .describe("For Restore and Drill. Default: the latest backup of the group's first repository."),
  })
  .meta(
    cel(
      { rule: 'self == oldSelf', message: 'an operation cannot be edited: make another' },
      {
        rule: "has(self.instance) || self.type != 'Rebuild'",
        fieldPath: '.instance',
        message: 'Rebuild needs an instance',
      },
      {
        rule: "!has(self.instance) || !(self.type in ['Restore', 'Drill', 'Cutover'])",
        fieldPath: '.instance',
        message: 'Restore, Drill and Cutover take no instance',
      },
      {
        rule: "!has(self.restore) || self.type in ['Restore', 'Drill']",
        fieldPath: '.restore',
        message: 'only Restore and Drill take restore',
      },
      {
        rule: "has(self.dataID) || self.type != 'Restore'",
        fieldPath: '.dataID',
        message: "Restore needs the group's status.dataID",
      },
    ),
  );

export interface RedisOperation extends LiveObject {
  spec: z.output<typeof redisOperationSpec>;
  status?: CommonOperationStatus;
}
