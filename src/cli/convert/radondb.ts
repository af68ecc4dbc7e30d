import { type Converter, FOREIGN_ARCHIVE, majorIn, OWN_IMAGE } from './converter.ts';
import type { Field, Json } from './foreign-manifest.ts';

/** These repeat the name, or are the operator's own record. */
const BOOKKEEPING = ['name', 'clustername', 'namespace', 'status'];

function storageOf(storage: Field): Json {
  storage.at('name').take();
  if (['dynamic', 'create'].includes(String(storage.at('storagetype').value))) storage.at('storagetype').take();
  if (storage.at('accessmode').value === 'ReadWriteOnce') storage.at('accessmode').take();
  return { size: storage.at('size').text(), className: storage.at('storageclass').text() };
}

const resourcesOf = (of: Field): Json => ({ requests: of.at('resources').record(), limits: of.at('limits').record() });

function repositoriesOf(spec: Field, name: string): Json[] {
  const types = spec.at('backrestStorageTypes').texts();
  const [path, credentialsSecret] = [`howdah/${name}`, `${name}-backup`];
  const needs = (field: Field, keys: string): string | undefined => {
    field.remark(`Howdah writes under ${path}, and needs the Secret ${credentialsSecret} with ${keys}`);
    return field.text();
  };
  spec
    .at('BackrestStorage')
    .leave('Howdah has no repository host. A repository can be on a volume whose claim you make');
  const s3 = types.includes('s3') && {
    endpoint: `https://${spec.at('backrestS3Endpoint').text()}`,
    bucket: needs(spec.at('backrestS3Bucket'), 'AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY'),
    region: spec.at('backrestS3Region').text(),
    uriStyle: spec.at('backrestS3URIStyle').text() ?? 'host',
    path,
    credentialsSecret,
  };
  const gcs = types.includes('gcs') && {
    bucket: needs(spec.at('backrestGCSBucket'), 'key.json'),
    path,
    credentialsSecret,
  };
  return [...(s3 ? [{ name: 's3', s3 }] : []), ...(gcs ? [{ name: 'gcs', gcs }] : [])];
}

function serviceOf(field: Field, name: string, target?: string): Json[] {
  const type = field.text();
  return type && type !== 'ClusterIP' ? [{ name, target, spec: { type } }] : [];
}

function explainTheRest(spec: Field): void {
  for (const name of BOOKKEEPING) spec.at(name).take();
  for (const name of ['ccpimage', 'ccpimageprefix', 'pgoimageprefix']) spec.at(name).leave(OWN_IMAGE);
  spec.at('ccpimagetag').leave(`only its major version is carried over. ${OWN_IMAGE}`);
  spec.at('pgDataSource').leave(FOREIGN_ARCHIVE);
  spec.at('customconfig').leave("write that ConfigMap's settings into parameters and hba");
  const flags = {
    standby: 'write standby.primary yourself. Until then the cluster is no standby',
    shutdown: 'the annotation howdah.dev/pause: hibernate does that',
    disableAutofail: 'the annotation howdah.dev/pause: maintenance does that',
    pgBadger: 'it has no counterpart in Howdah',
  };
  for (const [name, why] of Object.entries(flags)) if (spec.at(name).flag()) spec.at(name).remark(why);
  if (spec.at('tlsOnly').flag() === false) spec.at('tlsOnly').remark('Howdah asks for TLS, unless hba says otherwise');
  if (spec.at('exporterport').value === '9187') spec.at('exporterport').take();
}

export const radonDB: Converter = {
  group: 'radondb.com',
  kind: 'Pgcluster',
  companions: { Pgreplica: ['spec', 'clustername'] },
  specOf: (cluster, companions) => {
    const [spec, name = ''] = [cluster.at('spec'), cluster.at('metadata', 'name').text()];
    const [user, bouncer, storage] = [
      spec.at('user').text(),
      spec.at('pgBouncer'),
      storageOf(spec.at('PrimaryStorage')),
    ];
    const [replicas, poolerPods] = [storageOf(spec.at('ReplicaStorage')), bouncer.at('replicas').number()];
    if (replicas.size && JSON.stringify(replicas) !== JSON.stringify(storage))
      spec.at('ReplicaStorage').remark('every instance that may become primary gets PrimaryStorage');
    const { 'pgo-version': _, ...labels } = spec.at('userlabels').record() ?? {};
    const [policy, database] = [spec.at('podAntiAffinity', 'default').text(), spec.at('database').text() ?? name];
    explainTheRest(spec);
    return {
      version: majorIn(spec.at('ccpimagetag').text()),
      instances: 1 + Math.max(spec.at('replicas').number() ?? 0, companions('Pgreplica').length),
      port: spec.at('port').number(),
      storage,
      walStorage: storageOf(spec.at('WALStorage')),
      resources: resourcesOf(spec),
      replication: { mode: spec.at('syncReplication').flag() ? 'synchronous' : 'asynchronous' },
      roles: user && [{ name: user }],
      databases: [{ name: database, owner: user }],
      poolers: poolerPods
        ? [{ name: 'pgbouncer', instances: poolerPods, mode: 'session', resources: resourcesOf(bouncer) }]
        : [],
      services: [
        ...serviceOf(spec.at('serviceType'), 'rw'),
        ...(poolerPods ? serviceOf(bouncer.at('serviceType'), 'pgbouncer-public', 'pgbouncer') : []),
      ],
      tls: { secretName: spec.at('tls', 'tlsSecret').text() },
      monitoring: { enabled: spec.at('exporter').flag() || undefined },
      backup: { repositories: repositoriesOf(spec, name) },
      inheritedMetadata: { labels, annotations: spec.at('annotations', 'global').record() },
      antiAffinity: { policy: policy === 'disabled' ? 'none' : policy },
      podTemplate: {
        metadata: { annotations: spec.at('annotations', 'postgres').record() },
        spec: {
          tolerations: spec.at('tolerations').take(),
          affinity: { nodeAffinity: spec.at('nodeAffinity', 'default').record() },
        },
      },
    };
  },
};
