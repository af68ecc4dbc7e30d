import type { Field, Json } from './foreign-manifest.ts';

const COMPRESSIONS: Record<string, string> = { gzip: 'gz', lz4: 'lz4', zstd: 'zst' };
const DAYS: Record<string, number> = { d: 1, w: 7, m: 31 };

/** Howdah takes one Secret with fixed keys, where CloudNativePG names a Secret and a key for each value. */
function secretOf(references: Record<string, Field>): string | undefined {
  const given = Object.entries(references).filter(([, reference]) => reference.isSet);
  const name = given[0]?.[1].at('name').text();
  for (const [key, reference] of given) {
    if (reference.at('name').text() !== name || reference.at('key').text() !== key)
      reference.remark(`Howdah reads this from the key ${key} of the Secret ${name}, so put it there`);
  }
  return name;
}

function inS3(store: Field, bucket: string, path: string): Json {
  const credentials = store.at('s3Credentials');
  const endpoint = store.at('endpointURL');
  if (endpoint.text()?.startsWith('http:'))
    endpoint.remark('Howdah only speaks TLS to a repository, so it is https now');
  if (!endpoint.isSet || credentials.at('region').isSet)
    store.remark("the bucket's region is not in this manifest. Unless it is us-east-1, set s3.region and s3.endpoint");
  credentials.at('region').take();
  return {
    s3: {
      endpoint: endpoint.text()?.replace(/^http:/, 'https:') ?? 'https://s3.us-east-1.amazonaws.com',
      bucket,
      path,
      auth: credentials.at('inheritFromIAMRole').flag() ? 'webIdentity' : undefined,
      credentialsSecret: secretOf({
        AWS_ACCESS_KEY_ID: credentials.at('accessKeyId'),
        AWS_SECRET_ACCESS_KEY: credentials.at('secretAccessKey'),
        AWS_SESSION_TOKEN: credentials.at('sessionToken'),
      }),
      caSecret: secretOf({ 'ca.crt': store.at('endpointCA') }),
    },
  };
}

function placeOf(store: Field, cluster: string): Json | undefined {
  const destination = String(store.at('destinationPath').value);
  // Beside the old backups, which Howdah can neither read nor add to.
  const under = (prefix = ''): string => [...prefix.split('/').filter(Boolean), 'howdah', cluster].join('/');
  const [, scheme, bucket = '', prefix] = /^(s3|gs):\/\/([^/]+)(.*)/.exec(destination) ?? [];
  if (scheme === 's3') return inS3(store, bucket, under(prefix));
  if (scheme === 'gs') {
    const google = store.at('googleCredentials');
    const credentialsSecret = secretOf({ 'key.json': google.at('applicationCredentials') });
    const auth = google.at('gkeEnvironment').flag() && !credentialsSecret ? 'workloadIdentity' : undefined;
    return { gcs: { bucket, path: under(prefix), credentialsSecret, auth } };
  }
  const [, account, endpointSuffix, container, rest] =
    /^https:\/\/(\w+)\.blob\.([^/]+)\/([^/]+)(.*)/.exec(destination) ?? [];
  const azure = store.at('azureCredentials');
  const credentialsSecret = secretOf({
    AZURE_STORAGE_KEY: azure.at('storageKey'),
    AZURE_STORAGE_SAS_TOKEN: azure.at('storageSasToken'),
  });
  if (!account || !credentialsSecret) return undefined;
  azure.at('storageAccount').take();
  return { azure: { account, endpointSuffix, container, path: under(rest), credentialsSecret } };
}

function repositoryOf(backup: Field, cluster: string): Json | undefined {
  const store = backup.at('barmanObjectStore');
  const place = store.isSet ? placeOf(store, cluster) : undefined;
  if (!place) return store.leave('Howdah needs S3, Google Cloud Storage, or Azure with a key or a SAS token');
  store
    .at('destinationPath')
    .leave(`Howdah writes beside the old backups, under howdah/${cluster}, and cannot read those`);
  const [policy, compression] = [backup.at('retentionPolicy'), store.at('wal', 'compression')];
  const [, count, unit = ''] = /^(\d+)([dwm])$/.exec(String(policy.value)) ?? [];
  return {
    name: 'main',
    ...place,
    compression: COMPRESSIONS[String(compression.value)] && COMPRESSIONS[compression.text() ?? ''],
    retention: { days: count && policy.take() && Number(count) * (DAYS[unit] ?? 1) },
  };
}

function scheduleOf(scheduled: Field, cluster: string): Json {
  const spec = scheduled.at('spec');
  const fields = spec.at('schedule').text()?.trim().split(/\s+/) ?? [];
  return {
    name: scheduled.at('metadata', 'name').text()?.replace(`${cluster}-`, ''),
    // CloudNativePG's lines begin with the second.
    cron: fields
      .slice(fields.length > 1 ? 1 : 0)
      .concat(fields.length === 5 ? '*' : [])
      .join(' '),
    suspend: spec.at('suspend').flag(),
  };
}

export function cloudNativeBackup(backup: Field, cluster: string, scheduled: Field[]): Json {
  const repository = repositoryOf(backup, cluster);
  const from = { 'prefer-standby': 'standby', primary: 'primary' }[backup.at('target').text() ?? ''];
  if (repository)
    return { repositories: [repository], from, schedules: scheduled.map((each) => scheduleOf(each, cluster)) };
  for (const each of scheduled) each.at('spec').leave('the cluster has no repository that Howdah could use');
  return { from };
}
