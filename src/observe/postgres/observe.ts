import { describeIssues } from '../../api/common/fields.ts';
import { annotations, labels } from '../../api/common/names.ts';
import { CHILD_KINDS, isKeptKind, type Kind, type LiveObject } from '../../api/common/objects.ts';
import { pauseOf } from '../../api/common/pause.ts';
import { isFinished, isRun, queueOf, withEarlierResult } from '../../api/common/run.ts';
import type { Settings } from '../../api/operator/settings.ts';
import { withAdmittedHosts } from '../../api/postgres/admitted-hosts.ts';
import type { PostgresBackup } from '../../api/postgres/backup.ts';
import { type ClusterSpec, clusterSpec } from '../../api/postgres/cluster-spec.ts';
import type { Cluster, ClusterResource } from '../../api/postgres/cluster.ts';
import type { Operation } from '../../api/postgres/operation.ts';
import { withVersionInForce } from '../../api/postgres/versions.ts';
import { memoize, memoizeLast } from '../../lib/memoize.ts';
import type { Platform } from '../common/observation.ts';
import { lastAppliedSpec } from './applied-spec.ts';
import type { HostsView } from './host-report.ts';
import { observeInstances } from './instances.ts';
import type { Observation } from './observation.ts';
import { observePod } from './pod.ts';
import type { ProbeResult } from './probe.ts';
import { observeStore } from './store.ts';
import type { PollResult } from './task.ts';

export interface Sources {
  resource: ClusterResource;
  /** Everything that carries the cluster's name in its label, and its operations and backups. */
  objects: LiveObject[];
  /** The last of each instance. */
  probes: ReadonlyMap<string, ProbeResult>;
  pollResults?: ReadonlyMap<string, PollResult>;
  isOperatorBusy?: boolean;
  platform: Platform;
  settings: Settings;
  now: number;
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

function readCluster(resource: ClusterResource, settings: Settings): Read {
  const {
    metadata: { name, namespace = '', uid },
    status = {},
  } = resource;
  const { spec, invalid } = readSpec(resource);
  return {
    cluster: { name, namespace, uid, ...withVersionInForce(withAdmittedHosts(spec, status), status), status, settings },
    invalid,
  };
}

const readers = memoize((settings: Settings) =>
  memoize((resource: ClusterResource) => readCluster(resource, settings)),
);

/** The same object for as long as the resource is, so that what was derived from it can be kept. */
export const clusterOf = (resource: ClusterResource, settings: Settings): Read => readers(settings)(resource);

const withSpec = memoizeLast(
  (stub: Cluster, spec: ClusterSpec): Cluster => ({
    ...stub,
    ...withVersionInForce(
      withAdmittedHosts({ ...spec, deletionPolicy: stub.spec.deletionPolicy }, stub.status),
      stub.status,
    ),
  }),
);

/** An invalid edit stops only itself. All else goes on by the last valid spec. */
function usableCluster(
  resource: ClusterResource,
  settings: Settings,
  cached: LiveObject[],
): Read & { invalidEdit?: string } {
  const read = clusterOf(resource, settings);
  const earlier = read.invalid && lastAppliedSpec(resource, cached);
  return earlier ? { cluster: withSpec(read.cluster, earlier), invalidEdit: read.invalid } : read;
}

export function observe({
  resource,
  objects: cached,
  runtime,
  probes,
  pollResults = new Map(),
  isOperatorBusy = false,
  platform,
  settings,
  now,
}: Sources): Observation {
  const { cluster, invalid, invalidEdit } = usableCluster(resource, settings, cached);
  const { name, uid } = cluster;
  const { objects, hosts, pending } = runtime?.report(cluster, cached, now) ?? { objects: cached };
  const isLeftover = ({ kind, metadata }: LiveObject): boolean =>
    !isKeptKind(kind) &&
    (metadata.labels?.[labels.clusterUID] ?? uid) !== uid &&
    !metadata.ownerReferences?.some((owner) => owner.uid === uid);
  const related = objects.filter(({ kind }) => (CHILD_KINDS as readonly Kind[]).includes(kind));
  const children = related.filter((object) => !isLeftover(object));
  const runs = objects.filter(isRun).map(withEarlierResult);
  const operations = runs.filter(({ kind }) => kind === 'PostgresOperation') as Operation[];
  const isScratch = ({ metadata }: LiveObject): boolean => !!metadata.labels?.[labels.scratch];
  const isSetAside = ({ kind, metadata }: LiveObject): boolean =>
    kind === 'PersistentVolumeClaim' &&
    (!!metadata.annotations?.[annotations.abandoned] || !!cluster.status.setAsideVolumes?.includes(metadata.name));
  return {
    now,
    current: !pending,
    resource,
    cluster,
    invalid,
    invalidEdit,
    // An edit may be the cure, so it starts the wait anew.
    deadline: cluster.status.observedGeneration === resource.metadata.generation ? cluster.status.deadline : undefined,
    children,
    leftovers: related.filter(isLeftover),
    instances: observeInstances(
      cluster,
      children.filter((child) => !isScratch(child) && !isSetAside(child)),
      probes,
      now,
    ),
    store: observeStore(name, children),
    operations: queueOf(operations.filter(({ spec }) => spec.type !== 'Drill')),
    drills: operations.filter(({ spec }) => spec.type === 'Drill'),
    endedOperations: operations.filter(isFinished),
    backups: runs.filter(({ kind }) => kind === 'PostgresBackup') as PostgresBackup[],
    scratchPods: children
      .filter((child) => child.kind === 'Pod' && isScratch(child))
      .map((pod) => observePod(pod, now)),
    poolerPods: children
      .filter(({ kind, metadata }) => kind === 'Pod' && metadata.labels?.[labels.pooler])
      .map((pod) => observePod(pod, now)),
    pollResults,
    isOperatorBusy,
    pause: pauseOf(resource.metadata.annotations ?? {}, now),
    platform,
    hosts,
  };
}

export interface RuntimeReport {
  objects: LiveObject[];
  hosts?: HostsView;
  /** It has yet to read its hosts for the first time. */
  pending?: boolean;
}
