import { type Converter, FOREIGN_ARCHIVE, loadBalancer, OWN_IMAGE, OWN_USER } from './converter.ts';
import type { Field, Json } from './foreign-manifest.ts';
import { zalandoAccess } from './zalando-access.ts';

function windowOf(field: Field): Json[] {
  const [isWindow, day, start, end] = /^(?:([A-Z][a-z]{2}):)?(\d\d:\d\d)-(\d\d:\d\d)$/.exec(field.text() ?? '') ?? [];
  if (!isWindow) field.leave('it is not of the form Sat:01:00-04:00');
  return isWindow ? [{ days: day && [day], start, end }] : [];
}

function replicationOf(patroni: Field): Json {
  const [isSynchronous, isStrict] = [
    patroni.at('synchronous_mode').flag(),
    patroni.at('synchronous_mode_strict').flag(),
  ];
  const slots = patroni
    .at('slots')
    .entries()
    .flatMap(([name, slot]) =>
      slot.at('type').value === 'physical' || !slot.at('database').isSet
        ? (slot.leave('only logical slots can be declared') ?? [])
        : slot.at('type').take() && { name, database: slot.at('database').text(), plugin: slot.at('plugin').text() },
    );
  const mode = isSynchronous ? (isStrict ? 'strict' : 'synchronous') : 'asynchronous';
  return { mode, standbys: patroni.at('synchronous_node_count').number(), slots };
}

function poolersOf(spec: Field): Json[] {
  const settings = spec.at('connectionPooler');
  const targets = [
    (spec.at('enableConnectionPooler').flag() ?? settings.isSet) && { name: 'pooler', target: 'primary' },
    spec.at('enableReplicaConnectionPooler').flag() && { name: 'pooler-repl', target: 'replicas' },
  ].filter((each) => !!each);
  if (targets.length === 0) return settings.leave('no pooler is enabled') ?? [];
  const instances = settings.at('numberOfInstances').number();
  const total = settings.at('maxDBConnections').number();
  // Zalando's limit is for all of a pooler's pods together.
  const parameters = { max_db_connections: total && Math.max(Math.floor(total / (instances ?? 2)), 1) };
  const shared = {
    instances,
    mode: settings.at('mode').text(),
    resources: settings.at('resources').record(),
    parameters,
  };
  return targets.map((each) => ({ ...each, ...shared }));
}

function servicesOf(spec: Field, poolers: Json[]): Json[] {
  const balanced = [
    ['enableMasterLoadBalancer', 'lb', 'primary', 'masterServiceAnnotations'],
    ['enableReplicaLoadBalancer', 'repl-lb', 'replicas', 'replicaServiceAnnotations'],
    ['enableMasterPoolerLoadBalancer', 'pooler-lb', 'pooler', 'masterServiceAnnotations'],
    ['enableReplicaPoolerLoadBalancer', 'pooler-repl-lb', 'pooler-repl', 'replicaServiceAnnotations'],
  ] as const;
  const annotationsOf = (own: string): Json => ({
    annotations: { ...spec.at('serviceAnnotations').record(), ...spec.at(own).record() },
  });
  const wanted = balanced.filter(
    ([flag, , target]) =>
      spec.at(flag).flag() && (!target.startsWith('pooler') || poolers.some(({ name }) => name === target)),
  );
  if (wanted.length === 0) {
    spec.at('allowedSourceRanges').leave('no load balancer is enabled');
    return [
      { name: 'rw', metadata: annotationsOf('masterServiceAnnotations') },
      { name: 'ro', metadata: annotationsOf('replicaServiceAnnotations') },
    ].filter(({ metadata }) => Object.keys(metadata.annotations as Json).length > 0);
  }
  const ranges = { loadBalancerSourceRanges: spec.at('allowedSourceRanges').texts() };
  return wanted.map(([, name, target, own]) => loadBalancer(name, target, ranges, annotationsOf(own)));
}

function podTemplateOf(spec: Field): Json {
  const sidecars = spec.at('sidecars');
  if (sidecars.isSet)
    sidecars.remark("they are carried over, but get none of Spilo's variables, and not its data volume");
  return {
    metadata: { annotations: spec.at('podAnnotations').record() },
    spec: {
      priorityClassName: spec.at('podPriorityClassName').text(),
      schedulerName: spec.at('schedulerName').text(),
      tolerations: spec.at('tolerations').take(),
      affinity: { nodeAffinity: spec.at('nodeAffinity').record() },
      topologySpreadConstraints: spec.at('topologySpreadConstraints').take(),
      initContainers: spec.at('initContainers').take(),
      containers: sidecars.take(),
    },
  };
}

function explainTheRest(spec: Field): void {
  const reasons = {
    dockerImage: OWN_IMAGE,
    teamId: "set team, if the operator's settings name a directory of teams",
    env: "these are Spilo's. A repository goes in backup.repositories, and other variables in podTemplate",
    clone: FOREIGN_ARCHIVE,
    standby:
      'give standby.primary the host, and a Secret with a login that may replicate. Until then the cluster is no standby',
    logicalBackupSchedule: 'add a repository, and a schedule of the type logical with this cron line',
    additionalVolumes: 'add them to podTemplate. The database is in the container postgres',
    spiloRunAsUser: OWN_USER,
    spiloRunAsGroup: OWN_USER,
    spiloFSGroup: OWN_USER,
  };
  for (const [name, why] of Object.entries(reasons)) spec.at(name).leave(why);
  if (spec.at('enableLogicalBackup').flag())
    spec.at('enableLogicalBackup').remark('add a repository, and a schedule of the type logical');
  for (const name of ['ttl', 'loop_wait', 'retry_timeout', 'failsafe_mode', 'maximum_lag_on_failover'])
    spec.at('patroni', name).leave("Howdah sets Patroni's timing and safeguards itself");
  // Howdah always has these.
  if (spec.at('enableShmVolume').value === true) spec.at('enableShmVolume').take();
  spec.at('patroni', 'initdb', 'data-checksums').take();
}

export const zalando: Converter = {
  group: 'acid.zalan.do',
  kind: 'postgresql',
  companions: {},
  specOf: (cluster) => {
    const spec = cluster.at('spec');
    const [patroni, poolers] = [spec.at('patroni'), poolersOf(spec)];
    explainTheRest(spec);
    return {
      version: spec.at('postgresql', 'version').number(),
      instances: spec.at('numberOfInstances').number(),
      storage: { size: spec.at('volume', 'size').text(), className: spec.at('volume', 'storageClass').text() },
      resources: spec.at('resources').record(),
      initdb: { encoding: patroni.at('initdb', 'encoding').text(), locale: patroni.at('initdb', 'locale').text() },
      replication: replicationOf(patroni),
      parameters: spec.at('postgresql', 'parameters').record(),
      hba: patroni.at('pg_hba').texts(),
      maintenanceWindows: spec.at('maintenanceWindows').items().flatMap(windowOf),
      ...zalandoAccess(spec),
      poolers,
      services: servicesOf(spec, poolers),
      tls: { secretName: spec.at('tls', 'secretName').text() },
      podTemplate: podTemplateOf(spec),
    };
  },
};
