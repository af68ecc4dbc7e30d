import { z } from 'zod';
import { cel, objectName, passthrough } from '../common/fields.ts';
import type { LiveObject } from '../common/objects.ts';
import { repositoryName } from '../common/repository.ts';
import { runStatus } from '../common/run.ts';
import { BACKUP_TYPES } from './backup-spec.ts';
import { storedBackup } from './backup-status.ts';

export const backupSpec = z
  .strictObject({
    cluster: objectName.describe('The cluster, in the same namespace.'),
    type: z
      .enum(BACKUP_TYPES)
      .default('full')
      .describe('`differential` builds on the last full backup, and `incremental` on the last of any kind.'),
    repository: repositoryName.optional().describe("One of the cluster's. Default: the first."),
  })
  .meta(cel({ rule: 'self == oldSelf', message: 'a backup cannot be edited: make another' }));

export const backupStatus = runStatus.extend({
  instance: z.string().optional().describe('The instance that takes it.'),
  attempt: z.int().optional().describe('Counts up when a switchover or a restart cuts it short.'),
  repository: passthrough.optional().describe('Where it is, so that `backupRef` works after the cluster has gone.'),
  backup: storedBackup.optional().meta({ typeName: 'backup' }).describe('What it stored, as a cluster lists it.'),
});
export type BackupStatus = z.output<typeof backupStatus>;

export interface PostgresBackup extends LiveObject {
  spec: z.output<typeof backupSpec>;
  status?: BackupStatus;
}
