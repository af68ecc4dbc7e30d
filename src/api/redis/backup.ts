import { z } from 'zod';
import { cel, objectName, passthrough } from '../common/fields.ts';
import type { LiveObject } from '../common/objects.ts';
import { repositoryName } from '../common/repository.ts';
import { runStatus } from '../common/run.ts';

export const redisBackupSpec = z
  .strictObject({
    cluster: objectName.describe('The RedisFailover, in the same namespace.'),
    type: z.enum(['full']).default('full').describe('A backup always has every key.'),
    repository: repositoryName.optional().describe("One of the group's. Default: the first."),
  })
  .meta(cel({ rule: 'self == oldSelf', message: 'a backup cannot be edited: make another' }));

export const snapshot = z.object({
  id: z.string().describe('What `restore.backup` calls it.'),
  instance: z.string().describe('The server that it was read from.'),
  sizeBytes: z.number().describe('The size of its RDB file.'),
  storedBytes: z.number().describe('What it added to the repository.'),
});

export const redisBackupStatus = runStatus.extend({
  repository: passthrough.optional().describe('Where it is, so that `backupRef` works after the group has gone.'),
  backup: snapshot.optional().describe('What it stored.'),
});

export interface RedisBackup extends LiveObject {
  spec: z.output<typeof redisBackupSpec>;
  status?: z.output<typeof redisBackupStatus>;
}
