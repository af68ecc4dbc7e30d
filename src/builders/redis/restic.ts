import { storeOf } from '../../api/common/repository.ts';
import type { RedisRepository } from '../../api/redis/backup-spec.ts';
import { mountPathOf } from '../common/repository-volumes.ts';

/** How restic reaches a repository. It holds no secret. */
export interface ResticTarget {
  /** For messages. */
  location: string;
  options: string[];
  environment?: Record<string, string>;
}

const LOOKUPS = { path: 'path', host: 'dns', unset: 'auto' };

export function resticTarget(repository: RedisRepository): ResticTarget {
  const { s3, azure, gcs, volume } = repository;
  const { path } = storeOf(repository) ?? {};
  if (s3) {
    const location = `${s3.endpoint.replace(/\/$/, '')}/${s3.bucket}/${path}`;
    const lookup = LOOKUPS[s3.uriStyle ?? 'unset'];
    return {
      location,
      options: [`--repo=s3:${location}`, `--option=s3.region=${s3.region}`, `--option=s3.bucket-lookup=${lookup}`],
    };
  }
  // Debian builds restic without its own backend for Azure.
  if (azure)
    return {
      location: `${azure.account}.blob.${azure.endpointSuffix}/${azure.container}/${path}`,
      options: [`--repo=rclone::azureblob:${azure.container}/${path}`],
      environment: {
        AZURE_ACCOUNT_NAME: azure.account,
        AZURE_ENDPOINT: `blob.${azure.endpointSuffix}`,
        AZURE_CONTAINER: azure.container,
      },
    };
  if (gcs) return { location: `gs://${gcs.bucket}/${path}`, options: [`--repo=gs:${gcs.bucket}:/${path}`] };
  const claimName = volume?.claimName ?? '';
  return { location: `claim ${claimName}:/${path}`, options: [`--repo=local:${mountPathOf(claimName)}/${path}`] };
}

function fromSecret(name: string, secret: string | undefined, key = name, optional = false): object[] {
  return secret ? [{ name: `HOWDAH_${name}`, valueFrom: { secretKeyRef: { name: secret, key, optional } } }] : [];
}

/** The variables by which a task's pod gets the user's Secrets. */
export const resticCredentials = ({ s3, azure, gcs, encryptionSecret }: RedisRepository): object[] => [
  ...fromSecret('AWS_ACCESS_KEY_ID', s3?.credentialsSecret),
  ...fromSecret('AWS_SECRET_ACCESS_KEY', s3?.credentialsSecret),
  ...fromSecret('AWS_SESSION_TOKEN', s3?.credentialsSecret, 'AWS_SESSION_TOKEN', true),
  ...fromSecret('AZURE_ACCOUNT_KEY', azure?.credentialsSecret, 'AZURE_STORAGE_KEY', true),
  ...fromSecret('AZURE_ACCOUNT_SAS', azure?.credentialsSecret, 'AZURE_STORAGE_SAS_TOKEN', true),
  ...fromSecret('GOOGLE_KEY', gcs?.credentialsSecret, 'key.json'),
  ...fromSecret('CA', (s3 ?? azure)?.caSecret, 'ca.crt'),
  ...fromSecret('RESTIC_PASSWORD', encryptionSecret, 'passphrase'),
];
