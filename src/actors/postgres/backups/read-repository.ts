import { z } from 'zod';
import type { Repository } from '../../../api/common/repository.ts';
import type { DescribedRepository } from '../../../api/postgres/contract/files.ts';
import { describeRepository, type RepositoryKeys } from '../../../builders/postgres/backups/pgbackrest.ts';
import { readJson } from '../../../lib/read-json.ts';
import { Refusal } from '../../common/actor.ts';
import { readSecret } from '../../common/read-secret.ts';
import { requireClaim } from '../../common/require-claim.ts';
import type { Tools } from '../actor.ts';
import { readIfNamed } from '../user-secrets.ts';

const serviceAccount = z.object({ client_email: z.string(), private_key: z.string(), token_uri: z.string() });

async function s3Keys(tools: Tools, name?: string): Promise<RepositoryKeys> {
  const credentials = await readIfNamed(tools, name);
  return {
    accessKey: credentials?.required('AWS_ACCESS_KEY_ID').trim(),
    secretKey: credentials?.required('AWS_SECRET_ACCESS_KEY').trim(),
    sessionToken: credentials?.optional('AWS_SESSION_TOKEN')?.trim(),
  };
}

async function azureKeys(tools: Tools, name: string): Promise<RepositoryKeys> {
  const credentials = await readSecret(tools, name);
  const [accountKey, sasToken] = ['KEY', 'SAS_TOKEN'].map((key) =>
    credentials.optional(`AZURE_STORAGE_${key}`)?.trim(),
  );
  if (!(accountKey ?? sasToken))
    throw new Refusal('BadSecret', `the Secret ${name} has neither AZURE_STORAGE_KEY nor AZURE_STORAGE_SAS_TOKEN`);
  if (accountKey && !z.base64().safeParse(accountKey).success)
    throw new Refusal('BadSecret', `AZURE_STORAGE_KEY in the Secret ${name} is no account key, which is in base64`);
  return { accountKey, sasToken };
}

async function gcsKeys(tools: Tools, name?: string): Promise<RepositoryKeys> {
  const serviceAccountKey = (await readIfNamed(tools, name))?.required('key.json');
  if (serviceAccountKey && !readJson(serviceAccount, serviceAccountKey))
    throw new Refusal('BadSecret', `key.json in the Secret ${name} is not a service account's key`);
  return { serviceAccountKey };
}

async function keysOf(tools: Tools, { s3, azure, gcs, volume }: Repository): Promise<RepositoryKeys> {
  if (s3) return s3Keys(tools, s3.credentialsSecret);
  if (azure) return azureKeys(tools, azure.credentialsSecret);
  if (gcs) return gcsKeys(tools, gcs.credentialsSecret);
  if (tools.observation.cluster.spec.hosts)
    throw new Refusal('NoClaim', 'a repository on a volume is for pods, and this cluster runs on hosts');
  await requireClaim(volume?.claimName ?? '', tools);
  return {};
}

export async function readRepository(tools: Tools, repository: Repository): Promise<DescribedRepository> {
  return describeRepository(tools.observation.cluster, repository, {
    ...(await keysOf(tools, repository)),
    passphrase: (await readIfNamed(tools, repository.encryptionSecret))?.required('passphrase'),
    ca: (await readIfNamed(tools, (repository.s3 ?? repository.azure)?.caSecret))?.required('ca.crt'),
  });
}
