import { annotations, FINALIZER, labels } from '../../src/api/common/names.ts';
import { settingsSchema } from '../../src/api/operator/settings.ts';
import { clusterSpec } from '../../src/api/postgres/cluster-spec.ts';
import { groupOf } from '../../src/api/postgres/groups.ts';
import { names, POSTGRES } from '../../src/api/postgres/names.ts';
import { secret } from '../../src/builders/common/child.ts';
import { volumeClaim } from '../../src/builders/common/volume-claim.ts';
import { userSettings } from '../../src/builders/postgres/configuration/parameters.ts';
import { statefulSet } from '../../src/builders/postgres/pods/pod-template.ts';
import { access } from '../../src/builders/postgres/rbac.ts';
import { storeConfigMaps } from '../../src/builders/postgres/store.ts';
import { postgres } from '../../src/engines/postgres.ts';
import { canonical } from '../../src/lib/digest.ts';
import { amountOf } from '../../src/lib/quantity.ts';
import { runRules } from '../../src/machines/cluster/define-step.ts';
import { wantedAccessVersion } from '../../src/machines/postgres/access/roles.ts';
import { wantedConfig, wantedSettingsVersion } from '../../src/machines/postgres/configuration/patroni-config.ts';
import { reporting } from '../../src/machines/postgres/status/chart.ts';
import { observe } from '../../src/observe/postgres/observe.ts';

export const NOW = Date.parse('2030-06-05T12:00:00Z');
export const SEED = { seed: 20300605, numRuns: 300 };
const LONG_AGO = '2030-01-01T00:00:00Z';

export function clusterOf(spec = {}, more = {}) {
  return {
    engine: POSTGRES,
    name: 'db',
    namespace: 'shop',
    uid: 'uid',
    status: { image: 'postgres:17' },
    ...more,
    spec: clusterSpec.parse({ storage: { size: '1Gi' }, ...spec }),
    settings: settingsSchema.parse(more.settings ?? {}),
  };
}

/** As the cache would hold it just after it was applied. */
export function live(manifest, more = {}) {
  const metadata = {
    uid: manifest.metadata.name,
    resourceVersion: '1',
    generation: 1,
    creationTimestamp: LONG_AGO,
    ...manifest.metadata,
  };
  return { ...manifest, ownedFields: '{}', ...more, metadata: { ...metadata, ...more.metadata } };
}

function podOf(workload, { primary, down, terminating, report, member = {}, node = 'n1' }) {
  const { metadata, spec } = workload.spec.template;
  const role = primary ? 'primary' : 'replica';
  const status = {
    state: 'running',
    role,
    timeline: 2,
    xlog_location: 1000,
    replication_state: primary ? undefined : 'streaming',
    writeCheck: {},
    ...member,
  };
  const published = report
    ? { [annotations.volumeReport]: JSON.stringify(report) }
    : down
      ? {}
      : { status: JSON.stringify(status) };
  return live({
    kind: 'Pod',
    metadata: {
      name: names.pod(workload.metadata.name),
      labels: { ...metadata.labels, [labels.role]: down || report ? undefined : role },
      annotations: { ...metadata.annotations, ...published },
      deletionTimestamp: terminating ? new Date(NOW + 60_000).toISOString() : undefined,
    },
    spec: { ...spec, nodeName: node },
    status: {
      conditions: [{ type: 'Ready', status: down || report ? 'False' : 'True' }],
      containerStatuses: [
        {
          name: 'postgres',
          restartCount: 0,
          state: down ? { waiting: { reason: 'ContainerCreating' } } : { running: {} },
        },
      ],
    },
  });
}

/** `madeFrom` is the spec that an instance was made from, where that is not today's. */
function objectsOf(cluster, name, state) {
  const origin = state.madeFrom ? { ...cluster, spec: clusterOf(state.madeFrom).spec } : cluster;
  const { storage } = groupOf(origin, name);
  const bytes = amountOf(storage.size);
  const claim = volumeClaim(origin, {
    name,
    instance: name,
    className: storage.className ?? 'local',
    bytes,
  });
  const bound = (manifest, metadata) => {
    const annotations = { ...manifest.metadata.annotations, 'volume.kubernetes.io/selected-node': 'n1' };
    const status = { capacity: { storage: manifest.spec.resources.requests.storage } };
    return live(manifest, {
      metadata: { annotations, ...metadata },
      spec: { ...manifest.spec, volumeName: name },
      status,
    });
  };
  const next = volumeClaim(cluster, {
    name: `${name}.2`,
    instance: name,
    className: 'local',
    bytes: amountOf(cluster.spec.storage.size),
    rebuilding: 'a test',
  });
  const workload = statefulSet(origin, name, state.rebuilding === 'moved' ? `${name}.2` : name);
  return [
    state.unbound ? live(claim) : bound(claim, { deletionTimestamp: state.volumeDeleted ? LONG_AGO : undefined }),
    ...(state.rebuilding ? [bound(next)] : []),
    live(workload, { status: { observedGeneration: 1, replicas: state.noPod ? 0 : 1 } }),
    ...(state.noPod ? [] : [podOf(workload, state)]),
  ];
}

function persistentVolume(affinity) {
  const matchExpressions = Object.entries(affinity).map(([key, value]) => ({ key, operator: 'In', values: [value] }));
  return {
    spec:
      matchExpressions.length > 0 ? { nodeAffinity: { required: { nodeSelectorTerms: [{ matchExpressions }] } } } : {},
  };
}

export const nodeOf = (name, marks = {}, spec = {}) => ({
  metadata: { name, labels: { 'kubernetes.io/hostname': name, ...marks } },
  spec,
});

export function operationOf(spec, status) {
  const running = { phase: 'Running', clusterUID: 'uid', startedAt: new Date(NOW).toISOString(), ...status };
  return live({
    kind: 'PostgresOperation',
    metadata: { name: 'op' },
    spec: { cluster: 'db', ...spec },
    status: running,
  });
}

/** An observation of a cluster, from the objects that the real builders make. */
export function world({
  spec = {},
  instances = {},
  gate = { open: true },
  sync,
  status = {},
  metadata = {},
  extra = [],
  nodes = [],
  volumeAffinity = { 'kubernetes.io/hostname': 'n1' },
}) {
  const image = 'postgres:17';
  const cluster = clusterOf(spec, { status: { image, ...status }, settings: { defaultImage: image } });
  const leader = Object.keys(instances).find((name) => instances[name].primary);
  const standbys =
    sync ??
    Object.keys(instances)
      .filter((name) => name !== leader)
      .slice(0, 1);
  const [config, lock, syncState, failover] = storeConfigMaps(cluster).map((manifest) => live(manifest));
  config.data = { accepted: canonical(userSettings(cluster.spec)) };
  config.metadata.annotations[annotations.gate] = JSON.stringify({
    ...gate,
    first: gate.first && names.pod(gate.first),
  });
  if (leader) {
    config.metadata.annotations.initialize = '7';
    Object.assign(lock.metadata.annotations, {
      leader: names.pod(leader),
      ttl: '20',
      renewTime: new Date(NOW).toISOString(),
    });
    Object.assign(syncState.metadata.annotations, {
      leader: names.pod(leader),
      sync_standby: standbys.map(names.pod).join(','),
    });
  }
  const sources = {
    resource: live({
      kind: 'PostgresCluster',
      metadata: { name: 'db', namespace: 'shop', uid: 'uid', finalizers: [FINALIZER], ...metadata },
      spec: { storage: { size: '1Gi' }, ...spec },
      status: cluster.status,
    }),
    objects: [
      config,
      lock,
      syncState,
      failover,
      ...extra,
      ...[...access(cluster, Object.keys(instances)), secret(cluster, 'db.tls', {})].map((manifest) => live(manifest)),
      ...Object.entries(instances).flatMap(([name, state]) => objectsOf(cluster, name, state)),
    ],
    platform: {
      storageClasses: new Map([
        [
          'local',
          {
            metadata: { annotations: { 'storageclass.kubernetes.io/is-default-class': 'true' } },
            allowVolumeExpansion: true,
          },
        ],
      ]),
      nodes: new Map(nodes.map((node) => [node.metadata.name, node])),
      persistentVolumes: new Map(Object.keys(instances).map((name) => [name, persistentVolume(volumeAffinity)])),
    },
    probes: new Map(
      Object.entries(instances).flatMap(([name, { probe }]) =>
        probe ? [[name, { at: NOW, podUID: names.pod(name), ...probe }]] : [],
      ),
    ),
    settings: cluster.settings,
    now: NOW,
  };
  config.metadata.annotations.config = canonical(wantedConfig(observe(sources)));
  cluster.status.settingsVersion ??= wantedSettingsVersion(observe(sources));
  cluster.status.accessVersion ??= wantedAccessVersion(observe(sources));
  return observe(sources);
}

const stepsIn = ({ meta, states }) => (meta?.step ? [meta.step] : Object.values(states).flatMap(stepsIn));
export const STEPS = [...new Set(stepsIn(postgres.machine.root)), reporting];

/** What the rules of the step of that name say. */
export function decide(name, observation, context = {}) {
  const step = STEPS.find((each) => each.name === name);
  return runRules(step, { observation, state: 'Running', decisions: {}, backoffs: {}, ...context });
}
