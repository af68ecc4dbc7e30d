import { withDefaults } from '../../api/common/defaults.ts';
import { describeIssues } from '../../api/common/fields.ts';
import { annotations, labels } from '../../api/common/names.ts';
import type { LiveObject } from '../../api/common/objects.ts';
import type { Settings } from '../../api/operator/settings.ts';
import { withAdmittedHosts } from '../../api/postgres/admitted-hosts.ts';
import type { PostgresBackup } from '../../api/postgres/backup.ts';
import { type ClusterSpec, clusterSpec } from '../../api/postgres/cluster-spec.ts';
import type { Cluster, ClusterResource } from '../../api/postgres/cluster.ts';
import { groupOf, wantedInstances } from '../../api/postgres/groups.ts';
import { names, POSTGRES } from '../../api/postgres/names.ts';
import type { Operation } from '../../api/postgres/operation.ts';
import { withVersionInForce } from '../../api/postgres/versions.ts';
import { memoize, memoizeLast } from '../../lib/memoize.ts';
import { lastAppliedSpec } from '../common/applied-spec.ts';
import { observeInstances, observeVolume } from '../common/instances.ts';
import { childOf } from '../common/observation.ts';
import { type CommonSources, observeCommon } from '../common/observe.ts';
import { fenceOf } from './fence.ts';
import type { HostsView } from './host-report.ts';
import type { Observation } from './observation.ts';
import { observePod } from './pod.ts';
import type { ProbeResult } from './probe.ts';
import { observeStore } from './store.ts';
import { withWayBackSlots } from './way-back.ts';

export interface Sources extends CommonSources {
  resource: ClusterResource;
  /** The last of each instance. */
  probes: ReadonlyMap<string, ProbeResult>;
  /** It adds what is not in Kubernetes. */
  runtime?: { report(cluster: Cluster, cached: LiveObject[], now: number): RuntimeReport };
}

interface Read {
  cluster: Cluster;
  invalid?: string;
}

function readSpec({ spec }: ClusterResource): { spec: ClusterSpec; invalid?: string } {
  const parsed = clusterSpec.safeParse(spec);
  if (parsed.success) return { spec: parsed.data };
  // A cluster whose spec is unusable can still be deleted.
  const { deletionPolicy, instances, hosts, backup } = spec as Partial<ClusterSpec>;
  const { repositories } = backup ?? {};
  const stub =
    clusterSpec.safeParse({ deletionPolicy, instances, hosts, backup: { repositories } }).data ??
    clusterSpec.parse({ deletionPolicy, instances, hosts });
  return { spec: stub, invalid: describeIssues(parsed.error, 'spec') };
}

/** The spec as the operator's defaults and the cluster's status complete it. */
function inForce(cluster: Omit<Cluster, 'spec'>, spec: ClusterSpec): Cluster {
  const completed = withAdmittedHosts(withDefaults(spec, cluster, 'resources'), cluster.status);
  return { ...cluster, ...withVersionInForce(withWayBackSlots(completed, cluster.status), cluster.status) };
}

function readCluster(resource: ClusterResource, settings: Settings): Read {
  const {
    metadata: { name, namespace = '', uid },
    status = {},
  } = resource;
  const { spec, invalid } = readSpec(resource);
  return { cluster: inForce({ engine: POSTGRES, name, namespace, uid, status, settings }, spec), invalid };
}

const readers = memoize((settings: Settings) =>
  memoize((resource: ClusterResource) => readCluster(resource, settings)),
);

/** The same object for as long as the resource is, so that what was derived from it can be kept. */
export const clusterOf = (resource: ClusterResource, settings: Settings): Read => readers(settings)(resource);

const withSpec = memoizeLast(
  (stub: Cluster, spec: ClusterSpec): Cluster => inForce(stub, { ...spec, deletionPolicy: stub.spec.deletionPolicy }),
);

/** An invalid edit stops only itself. All else goes on by the last valid spec. */
function usableCluster(
  resource: ClusterResource,
  settings: Settings,
  cached: LiveObject[],
): Read & { invalidEdit?: string } {
  const read = clusterOf(resource, settings);
  const earlier = read.invalid && lastAppliedSpec(clusterSpec, read.cluster, cached);
  return earlier ? { cluster: withSpec(read.cluster, earlier), invalidEdit: read.invalid } : read;
}

export function observe(sources: Sources): Observation {
  const { resource, objects: cached, runtime, probes, settings, now } = sources;
  const { cluster, invalid, invalidEdit } = usableCluster(resource, settings, cached);
  const { objects, hosts, pending } = runtime?.report(cluster, cached, now) ?? { objects: cached };
  const { runs, ...common } = observeCommon({ ...sources, objects }, cluster);
  const [{ children }, fence] = [common, fenceOf(resource)];
  const isScratch = ({ metadata }: LiveObject): boolean => !!metadata.labels?.[labels.scratch];
  const isSetAside = ({ kind, metadata }: LiveObject): boolean =>
    kind === 'PersistentVolumeClaim' &&
    (!!metadata.annotations?.[annotations.abandoned] || !!cluster.status.setAsideVolumes?.includes(metadata.name));
  return {
    ...(common as typeof common & Pick<Observation, 'resource' | 'operations' | 'endedOperations' | 'pollResults'>),
    current: !pending,
    cluster,
    invalid,
    invalidEdit,
    instances: observeInstances(
      { wanted: wantedInstances(cluster), label: labels.instance, pattern: `${cluster.name}-(.+-r)?\\d+` },
      children.filter((child) => !isScratch(child) && !isSetAside(child)),
      now,
      (name, pod) => ({
        group: groupOf(cluster, name),
        pod: pod && observePod(pod, now, probes.get(name)),
        fenced: fence.includes('*') || fence.includes(name),
      }),
    ).map((instance) => {
      const claim = instance.volume && childOf(common, 'PersistentVolumeClaim', names.walVolume(instance.volume.name));
      return claim ? { ...instance, walVolume: observeVolume(claim) } : instance;
    }),
    store: observeStore(cluster.name, children),
    drills: runs.filter(({ kind, spec }) => kind === 'PostgresOperation' && spec.type === 'Drill') as Operation[],
    backups: runs.filter(({ kind }) => kind === 'PostgresBackup') as PostgresBackup[],
    scratchPods: children
      .filter((child) => child.kind === 'Pod' && isScratch(child))
      .map((pod) => observePod(pod, now)),
    poolerPods: children
      .filter(({ kind, metadata }) => kind === 'Pod' && metadata.labels?.[labels.pooler])
      .map((pod) => observePod(pod, now)),
    hosts,
  };
}

export interface RuntimeReport {
  objects: LiveObject[];
  hosts?: HostsView;
  /** It has yet to read its hosts for the first time. */
  pending?: boolean;
}
