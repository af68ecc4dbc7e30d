import { anchored, locationOf, type Repository } from '../../../api/common/repository.ts';
import type { Cluster } from '../../../api/postgres/cluster.ts';
import type { DescribedRepository } from '../../../api/postgres/contract/files.ts';
import { digest } from '../../../lib/digest.ts';

/** What the user's Secrets hold for a repository. */
export interface RepositoryKeys {
  accessKey?: string;
  secretKey?: string;
  sessionToken?: string;
  passphrase?: string;
  ca?: string;
}

const KEY_TYPES = { key: 'shared', webIdentity: 'web-id', instanceProfile: 'auto' };

/**
 * pgBackRest refuses a bucket with a dot in its name, which no wildcard certificate covers. So it connects to the
 * endpoint itself and checks that certificate, and the Host header is put together from the name's first label.
 */
function addressOptions({ endpoint, bucket, uriStyle }: Repository['s3']): Record<string, string | number | undefined> {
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

export function describeRepository(cluster: Cluster, of: Repository, keys: RepositoryKeys): DescribedRepository {
  const { name, s3, compression, retention } = anchored(of, cluster);
  const options = {
    'repo1-type': 's3',
    'repo1-path': `/${s3.path}`,
    ...addressOptions(s3),
    'repo1-s3-region': s3.region,
    'repo1-s3-key-type': KEY_TYPES[s3.auth ?? 'key'],
    'repo1-s3-key': keys.accessKey,
    'repo1-s3-key-secret': keys.secretKey,
    'repo1-s3-token': keys.sessionToken,
    'repo1-cipher-type': keys.passphrase && 'aes-256-cbc',
    'repo1-cipher-pass': keys.passphrase,
    'repo1-bundle': 'y',
    'repo1-retention-full': retention?.full ?? retention?.days,
    'repo1-retention-full-type': retention?.days && 'time',
    'compress-type': compression,
  };
  const location = locationOf(of, cluster);
  const given = Object.entries(options).filter(([, value]) => value) as [string, string | number][];
  return { id: digest(location), name, location, options: Object.fromEntries(given), ca: keys.ca };
}
