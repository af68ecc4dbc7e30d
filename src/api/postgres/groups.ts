import { holdsData, hostOf, instanceOn, READ_REPLICAS } from './admitted-hosts.ts';
import type { ClusterSpec } from './cluster-spec.ts';
import type { Cluster } from './cluster.ts';
import { names } from './names.ts';

/** Instances that are alike: those that may become primary, which have no `name`, or a group of read replicas. */
export interface Group extends Pick<ClusterSpec, 'instances' | 'storage' | 'resources' | 'podTemplate'> {
  name?: string;
  /** It may be a synchronous standby. */
  synchronous: boolean;
  applyDelay?: string;
}

/** A group that the spec no longer has comes back with no instances. */
function group(spec: ClusterSpec, name?: string): Group {
  const { instances, storage, resources, podTemplate } = spec;
  const common = { storage, resources, podTemplate };
  if (name === undefined) return { ...common, instances, synchronous: true };
  return { ...common, name, instances: 0, synchronous: false, ...spec.readReplicas.find((each) => each.name === name) };
}

export function groupOf(cluster: Cluster, instance: string): Group {
  const { name, spec } = cluster;
  if (spec.hosts) return group(spec, hostOf(cluster, instance)?.role === 'readReplica' ? READ_REPLICAS : undefined);
  return group(spec, /^(.+)-r\d+$/.exec(instance.slice(name.length + 1))?.[1]);
}

export function wantedInstances({ name: cluster, spec, status }: Cluster): string[] {
  if (spec.hosts) return (status.hosts ?? []).filter(holdsData).map((host) => instanceOn({ name: cluster }, host));
  return [group(spec), ...spec.readReplicas].flatMap(({ name, instances }) =>
    Array.from({ length: instances }, (_, index) => names.instance(cluster, index + 1, name)),
  );
}
