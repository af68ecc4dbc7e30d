import { z } from 'zod';
import { isRecord } from '../../lib/digest.ts';
import { MAX_CLUSTER_NAME } from '../common/child-names.ts';
import { cel, type CelRule } from '../common/fields.ts';
import { commonOperationStatus } from '../common/operation.ts';
import { backupSpec, backupStatus } from '../postgres/backup.ts';
import { clusterSpec } from '../postgres/cluster-spec.ts';
import { clusterStatus } from '../postgres/cluster-status.ts';
import { POD_ONLY_FIELDS } from '../postgres/hosts-spec.ts';
import { MAX_CLUSTER_AND_GROUP_NAME } from '../postgres/names.ts';
import { operationSpec, operationStatus } from '../postgres/operation.ts';
import { redisBackupSpec, redisBackupStatus } from '../redis/backup.ts';
import { failoverSpec } from '../redis/failover-spec.ts';
import { failoverStatus } from '../redis/failover.ts';
import { redisOperationSpec } from '../redis/operation.ts';

export interface CustomKind {
  kind: string;
  plural: string;
  shortName: string;
  description: string;
  spec: z.ZodType;
  status: z.ZodType;
  rules: CelRule[];
  /** Fields of the spec whose defaults only the operator fills in. */
  undefaulted?: string[];
  /** Until the operator has written one. */
  firstStatus?: object;
  columns: Record<string, string>;
  wideColumn: { name: string; jsonPath: string };
}

const nameRules: CelRule[] = [
  {
    rule: `size(self.metadata.name) <= ${MAX_CLUSTER_NAME}`,
    message: `metadata.name is too long: it may have ${MAX_CLUSTER_NAME} characters, which leaves room for the names of its children`,
  },
  {
    rule: "self.metadata.name.matches('^[a-z][-a-z0-9]*$')",
    message: 'metadata.name must start with a letter and have no dots, as the name of a Service must',
  },
];

export const customKinds: CustomKind[] = [
  {
    kind: 'PostgresCluster',
    plural: 'postgresclusters',
    shortName: 'pgc',
    description: `A replicated PostgreSQL database. Its name starts with a letter, has no dots, and has at most ${MAX_CLUSTER_NAME} characters.`,
    spec: clusterSpec,
    status: clusterStatus,
    undefaulted: POD_ONLY_FIELDS,
    // Helm and Flux take an object with no status for one that is ready.
    firstStatus: { observedGeneration: -1 },
    rules: [
      ...nameRules,
      {
        rule: `!has(self.spec.readReplicas) || self.spec.readReplicas.all(group, size(self.metadata.name) + size(group.name) <= ${MAX_CLUSTER_AND_GROUP_NAME})`,
        fieldPath: '.spec.readReplicas',
        message: `a group's name and the cluster's may have ${MAX_CLUSTER_AND_GROUP_NAME} characters together`,
      },
      {
        rule: 'self.spec.version >= oldSelf.spec.version || !has(oldSelf.status) || !has(oldSelf.status.version) || self.spec.version >= oldSelf.status.version',
        fieldPath: '.spec.version',
        message:
          "version cannot be lower than the data's, which status.version gives. After an upgrade, a RevertUpgrade operation goes back",
      },
      {
        rule: 'self.spec.version == oldSelf.spec.version || !has(oldSelf.status) || !has(oldSelf.status.systemID) || has(oldSelf.status.version)',
        fieldPath: '.spec.version',
        message:
          'version cannot be changed until the operator has written status.version, which it does unless the cluster is paused',
      },
      {
        rule: 'self.spec.initdb == oldSelf.spec.initdb || !has(oldSelf.status) || !has(oldSelf.status.dataID)',
        fieldPath: '.spec.initdb',
        message: 'initdb is fixed once the cluster has data',
      },
      {
        rule: '!has(oldSelf.spec.standby) || !oldSelf.spec.standby.enabled || !has(self.spec.standby) || self.spec.standby.enabled || (has(oldSelf.status) && has(oldSelf.status.dataID))',
        fieldPath: '.spec.standby',
        message:
          'a standby cluster that has no data yet cannot be promoted: wait until it is Available, or make a new cluster with source.restore',
      },
    ],
    columns: {
      State: '.status.state',
      Ready: '.status.readyInstances',
      Primary: '.status.primary',
      'Last backup': '.status.lastBackupAt',
    },
    wideColumn: { name: 'Step', jsonPath: '.status.step' },
  },
  {
    kind: 'PostgresBackup',
    plural: 'postgresbackups',
    shortName: 'pgb',
    description: 'One backup of a cluster. Deleting it leaves what it stored, which retention removes.',
    spec: backupSpec,
    status: backupStatus,
    rules: [],
    columns: { Cluster: '.spec.cluster', Type: '.spec.type', Phase: '.status.phase', ID: '.status.backup.id' },
    wideColumn: { name: 'Message', jsonPath: '.status.message' },
  },
  {
    kind: 'PostgresOperation',
    plural: 'postgresoperations',
    shortName: 'pgo',
    description:
      'Something done once to a cluster. Those of one cluster run one at a time, in order. Drills have a queue of their own.',
    spec: operationSpec,
    status: operationStatus,
    rules: [],
    columns: { Cluster: '.spec.cluster', Type: '.spec.type', Phase: '.status.phase' },
    wideColumn: { name: 'Message', jsonPath: '.status.message' },
  },
  {
    kind: 'RedisFailover',
    plural: 'redisfailovers',
    shortName: 'rf',
    description: `A group of Redis servers with their Sentinels. Its name starts with a letter, has no dots, and has at most ${MAX_CLUSTER_NAME} characters.`,
    spec: failoverSpec,
    status: failoverStatus,
    firstStatus: { observedGeneration: -1 },
    rules: nameRules,
    columns: {
      State: '.status.state',
      Ready: '.status.readyInstances',
      Sentinels: '.status.readySentinels',
      Master: '.status.primary',
    },
    wideColumn: { name: 'Step', jsonPath: '.status.step' },
  },
  {
    kind: 'RedisBackup',
    plural: 'redisbackups',
    shortName: 'rb',
    description: 'One backup of a RedisFailover. Deleting it leaves what it stored.',
    spec: redisBackupSpec,
    status: redisBackupStatus,
    rules: [],
    columns: { Cluster: '.spec.cluster', Phase: '.status.phase', ID: '.status.backup.id' },
    wideColumn: { name: 'Message', jsonPath: '.status.message' },
  },
  {
    kind: 'RedisOperation',
    plural: 'redisoperations',
    shortName: 'ro',
    description:
      'Something done once to a RedisFailover. Those of one group run one at a time, in order. Drills take turns with backups.',
    spec: redisOperationSpec,
    status: commonOperationStatus,
    rules: [],
    columns: { Cluster: '.spec.cluster', Type: '.spec.type', Phase: '.status.phase' },
    wideColumn: { name: 'Message', jsonPath: '.status.message' },
  },
];

export type Schema = Record<string, unknown>;

export function jsonSchemaOf(schema: z.ZodType): Schema {
  return z.toJSONSchema(schema, { target: 'openapi-3.0', io: 'input' });
}

export function propertiesOf(schema: Schema): [string, Schema][] {
  return Object.entries((schema.properties ?? {}) as Record<string, Schema>);
}

/** The API server takes only structural schemas: no unions, and no word on unknown keys. */
function structural(schema: Schema): Schema {
  const { crd, typeName: _, additionalProperties, propertyNames: __, items, properties, ...rest } = schema;
  if (isRecord(crd)) return { description: rest.description, default: rest.default, ...crd };
  return {
    ...rest,
    items: isRecord(items) ? structural(items) : undefined,
    additionalProperties: isRecord(additionalProperties) ? structural(additionalProperties) : undefined,
    properties: properties && Object.fromEntries(propertiesOf(schema).map(([key, value]) => [key, structural(value)])),
  };
}

function withoutDefaults(schema: Schema, fields: string[] = []): Schema {
  const properties = propertiesOf(schema).map(([name, field]) => [
    name,
    fields.includes(name) ? { ...field, default: undefined } : field,
  ]);
  return { ...schema, properties: Object.fromEntries(properties) };
}

export function openAPISchemaOf(custom: CustomKind): Schema {
  const { description, rules } = custom;
  return {
    type: 'object',
    description,
    required: ['spec'],
    properties: {
      spec: withoutDefaults(structural(jsonSchemaOf(custom.spec)), custom.undefaulted),
      // A default lets a JSON patch, which can test the UID, add to it.
      status: { ...structural(jsonSchemaOf(custom.status)), default: custom.firstStatus ?? {} },
    },
    ...(rules.length > 0 ? cel(...rules) : {}),
  };
}
