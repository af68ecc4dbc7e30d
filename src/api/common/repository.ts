import { z } from 'zod';
import { cel, type CelRule, countOf, entryName, objectName, patterned } from './fields.ts';

const path = patterned(
  '^/?([A-Za-z0-9_][-A-Za-z0-9_.=+@]*/)*[A-Za-z0-9_][-A-Za-z0-9_.=+@]*/?$',
  200,
  'must be a path such as team/shop, of letters, digits and - _ . = + @',
).optional();

const s3 = z
  .strictObject({
    endpoint: patterned(
      '^https://[A-Za-z0-9][-A-Za-z0-9.]*(:[0-9]{1,5})?/?$',
      270,
      'must be https://NAME or https://NAME:PORT, since pgBackRest only speaks TLS',
    ).describe('As in `https://s3.eu-west-1.amazonaws.com`. Its certificate must name it.'),
    bucket: patterned('^[A-Za-z0-9][-A-Za-z0-9_.]*$', 255, "must be a bucket's name").describe('It must exist.'),
    path: path.describe(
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

const azure = z.strictObject({
  account: z
    .string()
    .regex(/^[a-z0-9]{3,24}$/, "must be a storage account's name")
    .describe('The storage account.'),
  container: z
    .string()
    .regex(/^[a-z0-9][-a-z0-9]{1,61}[a-z0-9]$/, "must be a container's name")
    .describe('It must exist.'),
  path: path.describe('As for `s3`.'),
  endpointSuffix: z
    .string()
    .max(200)
    .regex(/^[a-z0-9][-a-z0-9.]*(:[0-9]{1,5})?$/, 'must be a domain, perhaps with a port')
    .default('core.windows.net')
    .describe('The server is `ACCOUNT.blob.` and this, which may end in a port.'),
  credentialsSecret: objectName.describe('Has `AZURE_STORAGE_KEY` or `AZURE_STORAGE_SAS_TOKEN`.'),
  caSecret: objectName.optional().describe('Has `ca.crt`, for a server whose CA is not a public one.'),
});

const gcs = z
  .strictObject({
    bucket: z
      .string()
      .max(222)
      .regex(/^[a-z0-9][-a-z0-9_.]*$/, "must be a bucket's name")
      .describe('It must exist.'),
    path: path.describe('As for `s3`.'),
    credentialsSecret: objectName.optional().describe("Has `key.json`, a service account's key."),
    auth: z.enum(['workloadIdentity']).optional().describe('In place of `credentialsSecret`.'),
  })
  .meta(cel(countOf(['credentialsSecret', 'auth'], '== 1', 'give either credentialsSecret or auth')));

const volume = z.strictObject({
  claimName: objectName.describe('Your own claim, which every instance must be able to mount at once.'),
  path: path.describe('As for `s3`.'),
});

const retention = z
  .strictObject({
    full: z.int().min(1).max(9999).optional().describe('How many full backups, with all that depends on them.'),
    days: z.int().min(1).max(9999).optional().describe('Enough to go back to any moment of this many days.'),
  })
  .meta(cel(countOf(['full', 'days'], '== 1', 'give either full or days')));

export const repositoryName = entryName(22);

const STORES = ['s3', 'azure', 'gcs', 'volume'] as const;

export const oneStore = countOf([...STORES], '== 1', 'give one of s3, azure, gcs and volume');

export const nameOrStore: CelRule[] = [
  countOf([...STORES], '<= 1', oneStore.message),
  countOf(['name', ...STORES], '>= 1', "give s3, azure, gcs or volume, or the name of one of the cluster's own"),
];

export const repositoryFields = z.strictObject({
  name: repositoryName.describe('What backups and schedules call it.'),
  s3: s3.optional().describe('In Amazon S3, or a server like it.'),
  azure: azure.optional().describe('In Azure Blob Storage.'),
  gcs: gcs.optional().describe('In Google Cloud Storage.'),
  volume: volume.optional().describe('On a volume. Not for a cluster on hosts.'),
  whenBehind: z
    .enum(['skip', 'keep'])
    .optional()
    .describe('`skip`, the default, gives up WAL that waits before the disk is full. `keep` lets the disk fill.'),
  compression: z.enum(['zst', 'lz4', 'gz', 'none']).default('zst').describe('For what is written from now on.'),
  encryptionSecret: objectName.optional().describe('Has `passphrase`. It cannot be changed for a path that is in use.'),
  retention: retention.optional().describe('What is kept. Default: everything.'),
});
export const repository = repositoryFields.meta(cel(oneStore));
export type OwnRepository = z.output<typeof repository>;

const AS_ABOVE = { typeName: 'repository' };

/** One that is only read, and so needs no name. */
export const otherRepository = repositoryFields.partial({ name: true }).meta({ ...AS_ABOVE, ...cel(oneStore) });
export type Repository = z.output<typeof otherRepository>;

/** The same, or only the name of one of the cluster's own. */
export const anyRepository = repositoryFields.partial({ name: true }).meta({ ...AS_ABOVE, ...cel(...nameOrStore) });

/** Where a repository is. Exactly one of these is set, unless it is only named. */
export type Place = Pick<Repository, (typeof STORES)[number]>;

export const storeOf = (place?: Place): Place[keyof Place] => STORES.map((key) => place?.[key]).find(Boolean);

export function withPathOf<T extends Place>(of: T, change: (path?: string) => string): T {
  const key = STORES.find((each) => of[each]);
  return key ? { ...of, [key]: { ...of[key], path: change(of[key]?.path?.replace(/^\/|\/$/g, '')) } } : of;
}

type Named = { namespace: string; name: string };

/** With its path spelt out, so that it means the same to another cluster. */
export const anchored = <T extends Place>(of: T, { namespace, name }: Named): T =>
  withPathOf(of, (given) => given ?? `${namespace}/${name}`);

/** The same for every way to spell one place. */
export function locationOf(of: Place, cluster: Named): string {
  const { s3, azure, gcs, volume } = of;
  const root =
    (s3 && `${s3.endpoint.toLowerCase().replace(/^https:\/\/|(:443)?\/?$/g, '')}/${s3.bucket}`) ??
    (azure && `${azure.account}.blob.${azure.endpointSuffix.replace(/:443$/, '')}/${azure.container}`) ??
    (gcs ? `gs://${gcs.bucket}` : `claim ${cluster.namespace}/${volume?.claimName}:`);
  return `${root}/${storeOf(anchored(of, cluster))?.path}`;
}

export const claimsOf = (places: (Place | undefined)[]): string[] =>
  [...new Set(places.flatMap((each) => each?.volume?.claimName ?? []))].sort();
