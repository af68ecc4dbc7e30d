import { z } from 'zod';
import { duration } from '../../lib/time.ts';
import { cel, databaseName, hostName, imageName, objectName } from '../common/fields.ts';
import type { LiveObject } from '../common/objects.ts';
import { commonOperationStatus } from '../common/operation.ts';
import { majorVersion, versionedImage } from './major-version.ts';
import { operationRestore } from './restore-spec.ts';

export const operationSpec = z
  .strictObject({
    cluster: objectName.describe('The cluster, in the same namespace.'),
    type: z
      .enum([
        'Switchover',
        'Restart',
        'Rebuild',
        'Failover',
        'Restore',
        'Drill',
        'RevertUpgrade',
        'Verify',
        'Cutover',
        'RestartImport',
      ])
      .describe('What to do.'),
    instance: objectName
      .optional()
      .describe(
        'The next primary, or the instance to restart or rebuild. Switchover defaults to the best, and Restart to all.',
      ),
    dataID: z
      .string()
      .max(128)
      .optional()
      .describe(
        "Refused unless it is the cluster's `status.dataID`. Failover, Restore, RevertUpgrade and RestartImport need it.",
      ),
    acceptDataLoss: z.boolean().optional().describe('Failover and RevertUpgrade need it to be true.'),
    restore: operationRestore
      .optional()
      .describe("For Restore and Drill. Default: all of the cluster's first repository."),
    version: majorVersion
      .optional()
      .describe('A Drill then rehearses an upgrade to this version, on a copy of the primary.'),
    image: imageName.optional().describe("For that version. Default: the operator's."),
    query: z
      .string()
      .min(1)
      .max(8192)
      .optional()
      .describe('A Drill fails if this does, or if it answers `false` or null.'),
    database: databaseName.optional().describe("Where the query runs. Default: the cluster's own."),
    recopy: z.boolean().optional().describe('A Verify then has the tables that differ copied again.'),
    deadline: duration.optional().describe('For how long a Cutover may stop writes. Default: 1m.'),
    reverse: z.boolean().optional().describe('After a Cutover, changes flow back to the source.'),
    reverseHost: hostName
      .optional()
      .describe("By which the source reaches the primary, on the cluster's `port`. Default: as applications do."),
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
        rule: "!(self.type in ['Failover', 'Restore', 'RevertUpgrade']) || has(self.dataID)",
        fieldPath: '.dataID',
        message: "Failover, Restore and RevertUpgrade need the cluster's status.dataID",
      },
      {
        rule: "self.type != 'Failover' || (has(self.acceptDataLoss) && self.acceptDataLoss)",
        fieldPath: '.acceptDataLoss',
        message: 'Failover can lose acknowledged commits, so it needs acceptDataLoss: true',
      },
      {
        rule: "self.type != 'RevertUpgrade' || (has(self.acceptDataLoss) && self.acceptDataLoss && !has(self.instance))",
        fieldPath: '.acceptDataLoss',
        message:
          'RevertUpgrade loses every commit since the upgrade, so it needs acceptDataLoss: true, and it takes no instance',
      },
      {
        rule: "has(self.version) ? self.type == 'Drill' && !has(self.restore) : !has(self.image)",
        message: 'only a Drill with no restore takes a version, and only a version takes an image',
      },
      {
        rule: "self.type in ['Failover', 'RevertUpgrade'] || !has(self.acceptDataLoss)",
        fieldPath: '.acceptDataLoss',
        message: 'only Failover and RevertUpgrade take acceptDataLoss',
      },
      {
        rule: "self.type in ['Restore', 'Drill'] ? !has(self.instance) : !has(self.restore)",
        message: 'only Restore and Drill take restore, and they take no instance',
      },
      {
        rule: "has(self.query) ? self.type == 'Drill' : !has(self.database)",
        message: 'only Drill takes a query, and only a query takes a database',
      },
      {
        rule: "self.type != 'RestartImport' || has(self.dataID)",
        fieldPath: '.dataID',
        message: "RestartImport needs the cluster's status.dataID",
      },
      {
        rule: "!(self.type in ['Verify', 'Cutover', 'RestartImport']) || !has(self.instance)",
        fieldPath: '.instance',
        message: 'Verify, Cutover and RestartImport take no instance',
      },
      {
        rule: "(self.type == 'Cutover' || !(has(self.deadline) || has(self.reverse))) && (self.type == 'Verify' || !has(self.recopy))",
        message: 'only Cutover takes deadline and reverse, and only Verify takes recopy',
      },
      {
        rule: '!has(self.reverseHost) || (has(self.reverse) && self.reverse)',
        fieldPath: '.reverseHost',
        message: 'reverseHost needs reverse: true',
      },
    ),
  );

export const operationStatus = commonOperationStatus.extend({
  durationSeconds: z.int().optional().describe('How long a drill took.'),
  writesStopSeconds: z
    .number()
    .optional()
    .describe('For how long the upgrade that a drill rehearsed would stop writes.'),
  otherVersion: versionedImage.optional().describe("That of a drill's backup, if it is not the cluster's."),
});

export type OperationStatus = z.output<typeof operationStatus>;

export interface Operation extends LiveObject {
  spec: z.output<typeof operationSpec>;
  status?: OperationStatus;
}

/** It fills a new volume, which then replaces every instance's. */
export const replacesData = ({ type }: Pick<Operation['spec'], 'type'>): boolean =>
  type === 'Restore' || type === 'RestartImport';
