import type { Live } from '../../api/common/objects.ts';
import { holdsData } from '../../api/postgres/admitted-hosts.ts';
import type { Cluster } from '../../api/postgres/cluster.ts';
import { type HostedCluster, isHosted } from '../../api/postgres/host-names.ts';
import { names } from '../../api/postgres/names.ts';
import { addressOfVIP } from './hosts/files.ts';
import { services } from './services.ts';

/** Where clients connect. Of several hosts, libpq takes the one that `wanted` describes. */
export interface Endpoint {
  hosts: string[];
  port: string;
  wanted?: string;
}

function onHosts({ spec, status }: HostedCluster, name: string): Endpoint | undefined {
  if (name !== 'rw' && name !== 'ro') return undefined;
  const [vip, port] = [spec.hosts.virtualIPs[name], String(spec.port)];
  if (vip) return { hosts: [addressOfVIP(vip)], port };
  const members = (status.hosts ?? []).filter((host) => holdsData(host) && (name === 'ro' || host.role === 'instance'));
  const writes = spec.standby?.enabled ? 'any' : 'primary';
  return { hosts: members.map(({ address }) => address), port, wanted: name === 'rw' ? writes : 'prefer-standby' };
}

const servicesOf = (cluster: Cluster): Live<'Service'>[] => services(cluster) as Live<'Service'>[];

/** `rw`, `ro`, or an entry of `services` or `poolers`, if the cluster has it. */
export function endpointOf(cluster: Cluster, name: string): Endpoint | undefined {
  if (isHosted(cluster)) return onHosts(cluster, name);
  const service = servicesOf(cluster).find(({ metadata }) => metadata.name === names.service(cluster.name, name));
  return (
    service && {
      hosts: [`${service.metadata.name}.${cluster.namespace}.svc`],
      port: String(service.spec?.ports?.[0]?.port),
    }
  );
}

/** Every name and address by which a server is reached. */
export function serverNames(cluster: Cluster): string[] {
  const { namespace, settings, spec, status } = cluster;
  const domains = ['', `.${namespace}`, `.${namespace}.svc`, `.${namespace}.svc.${settings.clusterDomain}`];
  const all = [
    ...servicesOf(cluster).flatMap(({ metadata }) => domains.map((domain) => metadata.name + domain)),
    ...(status.hosts ?? []).map(({ address }) => address),
    ...Object.values(spec.hosts?.virtualIPs ?? {}).map(addressOfVIP),
    ...spec.tls.dnsNames,
  ];
  return [...new Set(all)];
}
