import type { Cluster } from './cluster.ts';
import type { Hosts } from './hosts-spec.ts';

export type HostedCluster = Cluster & { spec: { hosts: Hosts } };

export const isHosted = (cluster: Cluster): cluster is HostedCluster => !!cluster.spec.hosts;

export const POSTGRES_UID = 999;
export const ETCD = 'etcd';
export const VIP = 'vip';

/** Where a container finds `host.json`. */
export const HOST_FILES = '/etc/howdah/host';

/** Patroni's keys, and the two of ours beside them. Each cluster has an etcd of its own. */
export const ETCD_PREFIX = '/howdah/patroni/';
export const GATE_KEY = 'gate';
export const ADMITTED_KEY = 'admitted';

export const dockerLabels = {
  dataPath: 'howdah.dev/data-path',
  clusterUID: 'howdah.dev/cluster-uid',
  name: 'howdah.dev/name',
  /** Patroni publishes it too, which tells its key in etcd from the one that the last container left. */
  incarnation: 'howdah.dev/incarnation',
  hash: 'howdah.dev/hash',
  pod: 'howdah.dev/pod',
} as const;

export const containerName = ({ namespace, name }: Cluster, part: string): string =>
  `howdah.${namespace}.${part === ETCD || part === VIP ? `${name}.${part}` : part}`;

export const onHost = ({ spec }: HostedCluster, ...parts: string[]): string =>
  [spec.hosts.dataPath, ...parts].join('/');
