import type { ClusterSpec } from './cluster-spec.ts';
import type { ClusterStatus, AdmittedHost } from './cluster-status.ts';
import type { Cluster } from './cluster.ts';
import { containerName } from './host-names.ts';
import type { Hosts } from './hosts-spec.ts';
import { names } from './names.ts';

/** A host as it is reached, whether or not it has been admitted. */
export type HostAddress = Omit<AdmittedHost, 'diskBytes'>;

export const READ_REPLICAS = 'read';

export const instanceOn = ({ name }: Pick<Cluster, 'name'>, host: HostAddress): string => `${name}-${host.name}`;

export const holdsData = ({ role, leaving }: HostAddress): boolean => role !== 'witness' && !leaving;

export const hostOf = (cluster: Cluster, instance: string): AdmittedHost | undefined =>
  cluster.status.hosts?.find((host) => instanceOn(cluster, host) === instance);

/** Where an instance runs, for status, and how a person reads its log. */
export function whereIs(cluster: Cluster, instance: string): { pod?: string; host?: string; log: string } {
  const [pod, host] = [names.pod(instance), hostOf(cluster, instance)?.address];
  return host
    ? { host, log: `docker logs ${containerName(cluster, pod)} on ${host}` }
    : { pod, log: `kubectl logs ${pod}` };
}

export function declaredHosts({ members, credentialsSecret: shared = '' }: Hosts): HostAddress[] {
  return members.map(({ name, address, ssh, role, credentialsSecret = shared }) => ({
    name,
    address,
    sshPort: ssh.port,
    credentialsSecret,
    role,
  }));
}

/** One for each address. The spec says how to reach those that it has, so that an edit can mend a login. */
export function hostsToReach({ spec, status }: Pick<Cluster, 'spec' | 'status'>): HostAddress[] {
  const declared = spec.hosts ? declaredHosts(spec.hosts) : [];
  return [...declared, ...(status.hosts ?? []).filter(({ address }) => declared.every((d) => d.address !== address))];
}

/**
 * The admitted hosts that the spec leads to. A member that takes the name or the address of another joins once that one has
 * gone. `diskOf` gives the size of a host's disk, if that is known.
 */
export function nextAdmittedHosts(
  hosts: Hosts,
  admittedHosts: AdmittedHost[],
  diskOf: (address: string) => number | undefined,
): AdmittedHost[] {
  const declared = declaredHosts(hosts);
  const kept = admittedHosts.map((entry): AdmittedHost => {
    const same = declared.find(({ name, address }) => name === entry.name && address === entry.address);
    const diskBytes = diskOf(entry.address) ?? entry.diskBytes;
    return same ? { ...same, diskBytes } : { ...entry, leaving: true };
  });
  const joining = declared.filter((host) =>
    admittedHosts.every(({ name, address }) => name !== host.name && address !== host.address),
  );
  return [...kept, ...joining.map((host) => ({ ...host, diskBytes: diskOf(host.address) ?? 0 }))];
}

/** Says in the terms of pods what the admitted hosts come to, so that no rule has to know of them. */
export function withAdmittedHosts(
  spec: ClusterSpec,
  { hosts: admittedHosts = [], hostPort = spec.port }: ClusterStatus,
): ClusterSpec {
  if (!spec.hosts) return spec;
  const members = admittedHosts.filter(holdsData);
  const count = (role: AdmittedHost['role']): number => members.filter((each) => each.role === role).length;
  const size = members.length > 0 ? Math.min(...members.map(({ diskBytes }) => diskBytes)) : spec.storage.size;
  return {
    ...spec,
    port: hostPort,
    instances: count('instance'),
    readReplicas: [{ name: READ_REPLICAS, instances: count('readReplica'), synchronous: false }],
    storage: { size },
    antiAffinity: { ...spec.antiAffinity, policy: 'none' },
  };
}
