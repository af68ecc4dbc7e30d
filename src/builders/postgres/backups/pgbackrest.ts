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

export function describeRepository(cluster: Cluster, of: Repository, keys: RepositoryKeys): DescribedRepository {
  const { name, s3, compression, retention } = anchored(of, cluster);
  const { hostname, port } = new URL(s3.endpoint);
  const options = {
    'repo1-type': 's3',
    'repo1-path': `/${s3.path}`,
    'repo1-s3-endpoint': hostname,
    'repo1-storage-port': port || 443,
    'repo1-s3-bucket': s3.bucket,
    'repo1-s3-region': s3.region,
    // A wildcard certificate does not cover a bucket with a dot in its name.
    'repo1-s3-uri-style':
      s3.uriStyle ?? (hostname.endsWith('.amazonaws.com') && !s3.bucket.includes('.') ? 'host' : 'path'),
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
