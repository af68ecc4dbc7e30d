import { cloudNativeBackup } from './cloudnative-pg-backup.ts';
import { type Converter, FOREIGN_ARCHIVE, majorIn, OWN_IMAGE, OWN_USER } from './converter.ts';
import type { Field, Json } from './foreign-manifest.ts';

const FLAGS = ['superuser', 'createdb', 'createrole', 'replication', 'bypassrls'];
const TARGETS: Record<string, string> = { rw: 'primary', ro: 'replicas' };

function storageOf(storage: Field): Json {
  const template = storage.at('pvcTemplate');
  return {
    size: storage.at('size').text() ?? template.at('resources', 'requests', 'storage').text(),
    className: storage.at('storageClass').text() ?? template.at('storageClassName').text(),
  };
}

function versionOf(spec: Field): number | undefined {
  const [image, catalog] = [spec.at('imageName'), spec.at('imageCatalogRef')];
  const version = majorIn(image.text()?.split('@')[0]?.split(':').at(-1)) ?? catalog.at('major').number();
  for (const each of [image, catalog]) each.leave(`only its major version is carried over. ${OWN_IMAGE}`);
  return version;
}

function replicationOf(spec: Field): Json {
  const synchronous = spec.at('postgresql', 'synchronous');
  const [least, most] = [spec.at('minSyncReplicas').number(), spec.at('maxSyncReplicas').number()];
  const standbys = synchronous.at('number').number();
  if (standbys)
    return { mode: synchronous.at('dataDurability').text() === 'preferred' ? 'synchronous' : 'strict', standbys };
  return most ? { mode: 'synchronous', standbys: least || most } : { mode: 'asynchronous' };
}

function roleOf(role: Field): Json {
  const flags = [
    ...FLAGS.filter((name) => role.at(name).flag()),
    ...(role.at('login').flag() ? [] : ['nologin']),
    ...(role.at('inherit').flag() === false ? ['noinherit'] : []),
  ];
  return {
    name: role.at('name').text(),
    flags,
    memberOf: role.at('inRoles').texts(),
    connectionLimit: role.at('connectionLimit').number(),
    passwordSecret: role.at('passwordSecret', 'name').text(),
    ensure: role.at('ensure').text(),
  };
}

function databaseOf(database: Field): Json {
  const present = (list: string): Field[] =>
    database
      .at(list)
      .items()
      .filter((each) => each.at('ensure').value !== 'absent' && (each.at('ensure').take() ?? true));
  return {
    name: database.at('name').text(),
    owner: database.at('owner').text(),
    ensure: database.at('ensure').text(),
    encoding: database.at('encoding').text(),
    locale: database.at('locale').text(),
    extensions: present('extensions').map((each) => ({
      name: each.at('name').text(),
      version: each.at('version').text(),
    })),
    schemas: present('schemas').map((each) => ({ name: each.at('name').text(), owner: each.at('owner').text() })),
  };
}

/** The database that a cluster starts with comes first, unless an entry of its own says more of it. */
function accessOf(spec: Field, companions: (kind: string) => Field[]): Json {
  const initdb = spec.at('bootstrap', 'initdb');
  const name = initdb.at('database').text() ?? 'app';
  const owner = initdb.at('owner').text() ?? name;
  const roles = [
    ...spec.at('managed', 'roles').items(),
    ...companions('DatabaseRole').map((each) => each.at('spec')),
  ].map(roleOf);
  const databases = companions('Database').map((each) => databaseOf(each.at('spec')));
  const declared = roles.find((role) => role.name === owner);
  const first = {
    name: owner,
    ...declared,
    passwordSecret: declared?.passwordSecret ?? initdb.at('secret', 'name').text(),
  };
  return {
    roles: [first, ...roles.filter((role) => role !== declared)],
    databases: databases.some((each) => each.name === name) ? databases : [{ name, owner }, ...databases],
  };
}

function initdbOf(initdb: Field): Json {
  const [collate, ctype] = [initdb.at('localeCollate'), initdb.at('localeCType')];
  const both = collate.value === ctype.value && !initdb.at('locale').isSet ? ctype.text() && collate.text() : undefined;
  // Checksums are always on.
  if (initdb.at('dataChecksums').value === true) initdb.at('dataChecksums').take();
  return { encoding: initdb.at('encoding').text(), locale: initdb.at('locale').text() ?? both };
}

function parametersOf(postgresql: Field): Json {
  const libraries = postgresql.at('shared_preload_libraries').texts().join(',');
  return { ...postgresql.at('parameters').record(), ...(libraries && { shared_preload_libraries: libraries }) };
}

/** CloudNativePG follows the lines with one for everybody, and Howdah's take the place of that. */
function hbaOf(lines: Field): string[] {
  const own = lines
    .items()
    .flatMap(
      (line) =>
        (String(line.value).includes('${') ? line.leave('Howdah fills in no addresses of pods') : line.text()) ?? [],
    );
  return own.length > 0 ? [...own, 'hostssl all all all scram-sha-256'] : [];
}

function poolerOf(pooler: Field, cluster: string): Json {
  const [spec, name = 'pooler'] = [pooler.at('spec'), pooler.at('metadata', 'name').text()];
  const short = name.replace(`${cluster}-`, '').replace(`-${cluster}`, '');
  return {
    name: short in TARGETS ? `pooler-${short}` : short,
    target: TARGETS[String(spec.at('type').value)] && TARGETS[spec.at('type').text() ?? ''],
    instances: spec.at('instances').number() ?? 1,
    mode: spec.at('pgbouncer', 'poolMode').text() ?? 'session',
    parameters: spec.at('pgbouncer', 'parameters').record(),
  };
}

function serviceOf(service: Field, cluster: string): Json[] {
  const template = service.at('serviceTemplate');
  const [target, metadata] = [TARGETS[String(service.at('selectorType').value)], template.at('metadata')];
  if (!target) return service.leave('no Service leads to the primary and the replicas together') ?? [];
  service.at('selectorType').take();
  return [
    {
      name: metadata.at('name').text()?.replace(`${cluster}-`, ''),
      target,
      metadata: { labels: metadata.at('labels').record(), annotations: metadata.at('annotations').record() },
      spec: template.at('spec').record(),
    },
  ];
}

function placementOf(spec: Field): Json {
  const affinity = spec.at('affinity');
  const [isOn, policy] = [affinity.at('enablePodAntiAffinity').flag(), affinity.at('podAntiAffinityType').text()];
  const container = { env: spec.at('env').take(), envFrom: spec.at('envFrom').take() };
  return {
    antiAffinity: { policy: isOn === false ? 'none' : policy, topologyKey: affinity.at('topologyKey').text() },
    podTemplate: {
      spec: {
        nodeSelector: affinity.at('nodeSelector').record(),
        tolerations: affinity.at('tolerations').take(),
        affinity: { nodeAffinity: affinity.at('nodeAffinity').record() },
        topologySpreadConstraints: spec.at('topologySpreadConstraints').take(),
        priorityClassName: spec.at('priorityClassName').text(),
        schedulerName: spec.at('schedulerName').text(),
        imagePullSecrets: spec.at('imagePullSecrets').take(),
        containers: (container.env ?? container.envFrom) && [{ name: 'postgres', ...container }],
      },
    },
  };
}

function explainTheRest(spec: Field): void {
  const bootstrap = spec.at('bootstrap');
  const bySecret = 'Howdah takes the login from one Secret, so write';
  bootstrap.at('recovery').leave(FOREIGN_ARCHIVE);
  bootstrap.at('pg_basebackup').leave(`${bySecret} standby.primary yourself, and promote the cluster once it follows`);
  bootstrap.at('initdb', 'import').leave(`${bySecret} source.import yourself`);
  spec.at('replica').leave(`${bySecret} standby.primary yourself. Until then the cluster is no standby`);
  spec.at('externalClusters').leave('name such a server in source.import or in standby.primary');
  for (const name of ['podSecurityContext', 'securityContext', 'postgresUID', 'postgresGID'])
    spec.at(name).leave(OWN_USER);
  for (const name of ['customQueriesConfigMap', 'customQueriesSecret'])
    spec.at('monitoring', name).leave('write these queries into monitoring.queries');
  spec.at('postgresql', 'extensions').leave(OWN_IMAGE);
  if (spec.at('primaryUpdateStrategy').text() === 'supervised')
    spec.at('primaryUpdateStrategy').remark('Howdah switches over by itself. maintenanceWindows says when');
}

export const cloudNativePG: Converter = {
  group: 'postgresql.cnpg.io',
  kind: 'Cluster',
  companions: Object.fromEntries(
    ['Pooler', 'ScheduledBackup', 'Database', 'DatabaseRole'].map((kind) => [kind, ['spec', 'cluster', 'name']]),
  ),
  specOf: (cluster, companions) => {
    const [spec, named] = [cluster.at('spec'), cluster.at('metadata', 'name')];
    const name = named.text() ?? '';
    named.remark(
      'both operators give their Services and claims the same names. To run the two side by side, rename this one',
    );
    explainTheRest(spec);
    return {
      version: versionOf(spec),
      instances: spec.at('instances').number() ?? 1,
      storage: storageOf(spec.at('storage')),
      walStorage: storageOf(spec.at('walStorage')),
      resources: spec.at('resources').record(),
      initdb: initdbOf(spec.at('bootstrap', 'initdb')),
      replication: replicationOf(spec),
      parameters: parametersOf(spec.at('postgresql')),
      hba: hbaOf(spec.at('postgresql', 'pg_hba')),
      ...accessOf(spec, companions),
      poolers: companions('Pooler').map((pooler) => poolerOf(pooler, name)),
      services: spec
        .at('managed', 'services', 'additional')
        .items()
        .flatMap((service) => serviceOf(service, name)),
      tls: {
        secretName: spec.at('certificates', 'serverTLSSecret').text(),
        dnsNames: spec.at('certificates', 'serverAltDNSNames').texts(),
      },
      monitoring: { enabled: spec.at('monitoring', 'enablePodMonitor').flag() },
      backup: cloudNativeBackup(spec.at('backup'), name, companions('ScheduledBackup')),
      inheritedMetadata: spec.at('inheritedMetadata').record(),
      serviceAccount: { annotations: spec.at('serviceAccountTemplate', 'metadata', 'annotations').record() },
      disruptionBudget: { enabled: spec.at('enablePDB').flag() },
      ...placementOf(spec),
    };
  },
};
