import type { Backup } from '../api/backup.ts';
import type { Cluster, ClusterResource } from '../api/cluster.ts';
import { type ClusterSpec, clusterSpec } from '../api/cluster-spec.ts';
import { describeIssues } from '../api/fields.ts';
import { labels } from '../api/names.ts';
import { CHILD_KINDS, isKeptKind, type Kind, type LiveObject } from '../api/objects.ts';
import type { Observation, Platform } from '../api/observation.ts';
import type { Operation } from '../api/operation.ts';
import { pauseOf } from '../api/pause.ts';
import type { Probe } from '../api/probe.ts';
import { queueOf } from '../api/run.ts';
import type { Settings } from '../api/settings.ts';
import type { Note } from '../api/task.ts';
import { observeInstances } from './instances.ts';
import { observeProcess } from './process.ts';
import { observeStore } from './store.ts';

export interface Sources {
  resource: ClusterResource;
  /** Everything that carries the cluster's name in its label, and its operations and backups. */
  objects: LiveObject[];
  /** The last of each instance. */
  probes: ReadonlyMap<string, Probe>;
  notes?: ReadonlyMap<string, Note>;
  platform: Platform;
  settings: Settings;
  now: number;
}

function readSpec({ spec }: ClusterResource): { spec: ClusterSpec; invalid?: string } {
  const parsed = clusterSpec.safeParse(spec);
  if (parsed.success) return { spec: parsed.data };
  // A cluster whose spec is unusable can still be deleted.
  const { deletionPolicy, instances } = spec as Partial<ClusterSpec>;
  const stub = clusterSpec.parse({ storage: { size: '1Gi' }, deletionPolicy, instances });
  return { spec: stub, invalid: describeIssues(parsed.error, 'spec') };
}

export function observe({
  resource,
  objects,
  probes,
  notes = new Map(),
  platform,
  settings,
  now,
}: Sources): Observation {
  const { name, namespace = '', uid } = resource.metadata;
  const { spec, invalid } = readSpec(resource);
  const cluster: Cluster = { name, namespace, uid, spec, status: resource.status ?? {}, settings };
  const isLeftover = ({ kind, metadata }: LiveObject): boolean =>
    !isKeptKind(kind) &&
    (metadata.labels?.[labels.clusterUID] ?? uid) !== uid &&
    !metadata.ownerReferences?.some((owner) => owner.uid === uid);
  const related = objects.filter(({ kind }) => (CHILD_KINDS as readonly Kind[]).includes(kind));
  const children = related.filter((object) => !isLeftover(object));
  const operations = objects.filter(({ kind }) => kind === 'PostgresOperation') as Operation[];
  const isScratch = ({ metadata }: LiveObject): boolean => !!metadata.labels?.[labels.scratch];
  return {
    now,
    current: true,
    resource,
    cluster,
    invalid,
    children,
    leftovers: related.filter(isLeftover),
    instances: observeInstances(
      cluster,
      children.filter((child) => !isScratch(child)),
      probes,
      now,
    ),
    store: observeStore(name, children),
    operations: queueOf(operations.filter(({ spec }) => spec.type !== 'Drill')),
    drills: operations.filter(({ spec }) => spec.type === 'Drill'),
    backups: objects.filter(({ kind }) => kind === 'PostgresBackup') as Backup[],
    scratchPods: children
      .filter((child) => child.kind === 'Pod' && isScratch(child))
      .map((pod) => observeProcess(pod, now)),
    poolerPods: children
      .filter(({ kind, metadata }) => kind === 'Pod' && metadata.labels?.[labels.pooler])
      .map((pod) => observeProcess(pod, now)),
    notes,
    pause: pauseOf(resource.metadata.annotations ?? {}, now),
    platform,
  };
}
