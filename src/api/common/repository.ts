import { z } from 'zod';
import { cel, countOf, entryName, objectName, patterned } from './fields.ts';

const s3 = z
  .strictObject({
    endpoint: patterned(
      '^https://[A-Za-z0-9][-A-Za-z0-9.]*(:[0-9]{1,5})?/?$',
      270,
      'must be https://NAME or https://NAME:PORT, since pgBackRest only speaks TLS',
    ).describe('As in `https://s3.eu-west-1.amazonaws.com`. Its certificate must name it.'),
    bucket: patterned('^[A-Za-z0-9][-A-Za-z0-9_.]*$', 255, "must be a bucket's name").describe('It must exist.'),
    path: patterned(
      '^/?([A-Za-z0-9_][-A-Za-z0-9_.=+@]*/)*[A-Za-z0-9_][-A-Za-z0-9_.=+@]*/?$',
      200,
      'must be a path such as team/shop, of letters, digits and - _ . = + @',
    )
      .optional()
      .describe(
        "The folder in the bucket, which one cluster alone writes to. Default: the cluster's `NAMESPACE/NAME`.",
      ),
    region: patterned('^[-A-Za-z0-9_]+$', 64, 'must be a region such as us-east-1')
      .default('us-east-1')
      .describe("The bucket's region."),
    uriStyle: z
      .enum(['path', 'host'])
      .optional()
      .describe('Where requests name the bucket. Default: `host` for Amazon, and `path` for others.'),
    credentialsSecret: objectName
      .optional()
      .describe('Has `AWS_ACCESS_KEY_ID`, `AWS_SECRET_ACCESS_KEY`, and perhaps `AWS_SESSION_TOKEN`.'),
    auth: z.enum(['webIdentity', 'instanceProfile']).optional().describe('In place of `credentialsSecret`.'),
    caSecret: objectName.optional().describe('Has `ca.crt`, for a server whose CA is not a public one.'),
  })
  .meta(cel(countOf(['credentialsSecret', 'auth'], '== 1', 'give either credentialsSecret or auth')));

const retention = z
  .strictObject({
    full: z.int().min(1).max(9999).optional().describe('How many full backups, with all that depends on them.'),
    days: z.int().min(1).max(9999).optional().describe('Enough to go back to any moment of this many days.'),
  })
  .meta(cel(countOf(['full', 'days'], '== 1', 'give either full or days')));

export const repositoryName = entryName(22);

export const repository = z.strictObject({
  name: repositoryName.describe('What backups and schedules call it.'),
  s3: s3.describe('Where it is.'),
  whenBehind: z
    .enum(['skip', 'keep'])
    .optional()
    .describe('`skip`, the default, gives up WAL that waits before the disk is full. `keep` lets the disk fill.'),
  compression: z.enum(['zst', 'lz4', 'gz', 'none']).default('zst').describe('For what is written from now on.'),
  encryptionSecret: objectName.optional().describe('Has `passphrase`. It cannot be changed for a path that is in use.'),
  retention: retention.optional().describe('What is kept. Default: everything.'),
});
export type OwnRepository = z.output<typeof repository>;

const AS_ABOVE = { typeName: 'repository' };

/** One that is only read, and so needs no name. */
export const otherRepository = repository.partial({ name: true }).meta(AS_ABOVE);
export type Repository = z.output<typeof otherRepository>;

/** The same, or only the name of one of the cluster's own. */
export const anyRepository = repository
  .partial({ name: true, s3: true })
  .meta({ ...AS_ABOVE, ...cel(countOf(['name', 's3'], '>= 1', "give s3, or the name of one of the cluster's own")) });

type Named = { namespace: string; name: string };

/** With its path spelt out, so that it means the same to another cluster. */
export function anchored<T extends Pick<Repository, 's3'>>(of: T, cluster: Named): T {
  const path = of.s3.path?.replace(/^\/|\/$/g, '') ?? `${cluster.namespace}/${cluster.name}`;
  return { ...of, s3: { ...of.s3, path } };
}

export function locationOf(of: Pick<Repository, 's3'>, cluster: Named): string {
  const { endpoint, bucket, path } = anchored(of, cluster).s3;
  return `${endpoint.toLowerCase().replace(/^https:\/\/|(:443)?\/?$/g, '')}/${bucket}/${path}`;
}
