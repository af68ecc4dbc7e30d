import { z } from 'zod';
import { annotationMap, cel, diskSize, labelMap, objectName, ONE_LINE, passthrough, resources } from './fields.ts';
import { POSTGRES_PORT } from './names.ts';
import { ownedParameterRules, parameters } from './parameters.ts';

const initdb = z
  .strictObject({
    encoding: z
      .string()
      .regex(/^[A-Za-z0-9_-]+$/)
      .max(32)
      .default('UTF8')
      .describe('The encoding of new databases.'),
    locale: z
      .string()
      .regex(/^[A-Za-z0-9_.@-]+$/)
      .max(64)
      .default('C.UTF-8')
      .describe('A locale that the image has. The default image has `C`, `C.UTF-8` and `en_US.UTF-8`.'),
  })
  .meta(cel({ rule: 'self == oldSelf', message: 'initdb is fixed once the cluster is made' }));

const storage = z.strictObject({
  size: diskSize.describe('The size of each volume, 256Mi or more. It holds the data and the WAL.'),
  className: objectName.optional().describe("The storage class. Default: Kubernetes's default class."),
});

const antiAffinity = z.strictObject({
  policy: z
    .enum(['preferred', 'required', 'none'])
    .default('preferred')
    .describe('Whether instances should, or must, be in different domains.'),
  topologyKey: z
    .string()
    .min(1)
    .max(317)
    .default('kubernetes.io/hostname')
    .describe('The node label that tells domains apart.'),
});

const replication = z.strictObject({
  mode: z
    .enum(['synchronous', 'strict', 'asynchronous'])
    .default('synchronous')
    .describe(
      'With no standby left, `synchronous` commits alone and `strict` blocks. `asynchronous` never waits for one.',
    ),
  standbys: z
    .int()
    .min(1)
    .max(15)
    .default(1)
    .describe('How many standbys confirm each commit, as far as there are that many.'),
});

export const clusterSpec = z
  .strictObject({
    version: z
      .int()
      .min(16)
      .max(18)
      .meta(cel({ rule: 'self == oldSelf', message: 'version cannot be changed: Howdah has no major upgrades yet' }))
      .default(17)
      .describe("PostgreSQL's major version, which the image must have. It cannot be changed."),
    image: z
      .string()
      .regex(/^\S+$/)
      .max(512)
      .optional()
      .describe("An image built from `images/postgres`. Default: the operator's, pinned in `status.image`."),
    initdb: initdb.prefault({}).describe('How the data is first made. It cannot be changed. Checksums are always on.'),
    port: z.int().min(1).max(65535).default(POSTGRES_PORT).describe("The Services' port."),
    instances: z.int().min(1).max(16).default(2).describe('How many instances may become primary.'),
    storage: storage.describe("Each instance's volume."),
    resources: resources
      .optional()
      .describe(
        "The `postgres` container's resources, from which memory settings default. Default: requests of 100m and 512Mi.",
      ),
    podTemplate: passthrough
      .optional()
      .describe('A pod template, merged by name over the generated one. The database container is `postgres`.'),
    inheritedMetadata: z
      .strictObject({ labels: labelMap.describe('Labels.'), annotations: annotationMap.describe('Annotations.') })
      .prefault({})
      .describe("Put on every child object. The cluster's own labels and annotations are never copied."),
    serviceAccount: z
      .strictObject({ annotations: annotationMap.describe('Annotations, for a cloud identity for example.') })
      .prefault({})
      .describe("The pods' ServiceAccount, which is named after the cluster."),
    antiAffinity: antiAffinity.prefault({}).describe('How instances are spread.'),
    replication: replication.prefault({}).describe('What a commit waits for.'),
    parameters: parameters.default({}).describe("PostgreSQL's parameters, but for those that Howdah owns."),
    hba: z
      .array(z.string().max(512).regex(ONE_LINE))
      .max(256)
      .default([])
      .describe("Lines of `pg_hba.conf`. They follow Howdah's own, and replace the default of TLS from anywhere."),
    deletionPolicy: z
      .strictObject({
        volumes: z
          .enum(['Retain', 'Delete'])
          .default('Retain')
          .describe('Whether volumes, and the Secrets that go with them, outlive the cluster.'),
      })
      .prefault({})
      .describe('What deleting the cluster deletes.'),
  })
  .meta(
    cel(
      {
        rule: "self.replication.mode != 'strict' || self.instances > 1",
        fieldPath: '.replication.mode',
        message: 'strict needs 2 instances or more: with one, every commit would block',
      },
      ...ownedParameterRules,
    ),
  );

export type ClusterSpec = z.output<typeof clusterSpec>;
