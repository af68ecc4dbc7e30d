import { anchored, locationOf, type Repository, storeOf } from '../../../api/common/repository.ts';
import type { Cluster } from '../../../api/postgres/cluster.ts';
import type { DescribedRepository } from '../../../api/postgres/contract/files.ts';
import { digest } from '../../../lib/digest.ts';
import { mountPathOf } from '../../common/repository-volumes.ts';

/** What the user's Secrets hold for a repository. */
export interface RepositoryKeys {
  accessKey?: string;
  secretKey?: string;
  sessionToken?: string;
  accountKey?: string;
  sasToken?: string;
  serviceAccountKey?: string;
  passphrase?: string;
  ca?: string;
}

type Options = Record<string, string | number | undefined>;

type S3 = NonNullable<Repository['s3']>;

/** What differs between the kinds of store. */
type Store = Pick<DescribedRepository, 'host' | 'files' | 'mount'> & { options: Options };

const KEY_TYPES = { key: 'shared', webIdentity: 'web-id', instanceProfile: 'auto' };

/**
 * pgBackRest refuses a bucket with a dot in its name, which no wildcard certificate covers. So it connects to the
 * endpoint itself and checks that certificate, and the Host header is put together from the name's first label.
 */
function addressOptions({ endpoint, bucket, uriStyle }: S3): Options {
  const { hostname, port } = new URL(endpoint);
  const style = uriStyle ?? (hostname.endsWith('.amazonaws.com') ? 'host' : 'path');
  const [first, ...others] = style === 'host' ? bucket.split('.') : [bucket];
  return {
    'repo1-s3-endpoint': [...others, hostname].join('.'),
    'repo1-storage-host': others.length > 0 ? hostname : undefined,
    'repo1-storage-port': port || 443,
    'repo1-s3-bucket': first,
    'repo1-s3-uri-style': style,
  };
}

function inS3(s3: S3, keys: RepositoryKeys): Store {
  const options = {
    'repo1-type': 's3',
    ...addressOptions(s3),
    'repo1-s3-region': s3.region,
    'repo1-s3-key-type': KEY_TYPES[s3.auth ?? 'key'],
    'repo1-s3-key': keys.accessKey,
    'repo1-s3-key-secret': keys.secretKey,
    'repo1-s3-token': keys.sessionToken,
  };
  return { options };
}

function inAzure(
  { account, container, endpointSuffix }: NonNullable<Repository['azure']>,
  keys: RepositoryKeys,
): Store {
  const { hostname, port } = new URL(`https://blob.${endpointSuffix}`);
  const options = {
    'repo1-type': 'azure',
    'repo1-azure-account': account,
    'repo1-azure-container': container,
    'repo1-azure-endpoint': hostname,
    'repo1-storage-port': port || 443,
    'repo1-azure-key-type': keys.accountKey ? 'shared' : 'sas',
    'repo1-azure-key': keys.accountKey ?? keys.sasToken,
  };
  return { options, host: `${account}.${hostname}` };
}

function inGCS({ bucket, auth }: NonNullable<Repository['gcs']>, { serviceAccountKey }: RepositoryKeys): Store {
  return {
    options: { 'repo1-type': 'gcs', 'repo1-gcs-bucket': bucket, 'repo1-gcs-key-type': auth ? 'auto' : 'service' },
    files: serviceAccountKey ? { 'repo1-gcs-key': serviceAccountKey } : undefined,
  };
}

function storeFor({ s3, azure, gcs, volume }: Repository, keys: RepositoryKeys): Store {
  if (s3) return inS3(s3, keys);
  if (azure) return inAzure(azure, keys);
  return gcs ? inGCS(gcs, keys) : { options: { 'repo1-type': 'posix' }, mount: mountPathOf(volume?.claimName ?? '') };
}

export function describeRepository(cluster: Cluster, of: Repository, keys: RepositoryKeys): DescribedRepository {
  const { name, compression, retention } = of;
  const store = storeFor(of, keys);
  const options = {
    ...store.options,
    'repo1-path': `${store.mount ?? ''}/${storeOf(anchored(of, cluster))?.path}`,
    'repo1-cipher-type': keys.passphrase && 'aes-256-cbc',
    'repo1-cipher-pass': keys.passphrase,
    'repo1-bundle': 'y',
    'repo1-retention-full': retention?.full ?? retention?.days,
    'repo1-retention-full-type': retention?.days && 'time',
    'compress-type': compression,
  };
  const location = locationOf(of, cluster);
  const given = Object.entries(options).filter(([, value]) => value) as [string, string | number][];
  return { ...store, id: digest(location), name, location, options: Object.fromEntries(given), ca: keys.ca };
}
