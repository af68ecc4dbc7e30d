import { createHash } from 'node:crypto';
import { type HostAddress, instanceOn } from '../../../api/postgres/admitted-hosts.ts';
import type { HostedCluster } from '../../../api/postgres/host-names.ts';
import type { VirtualIP } from '../../../api/postgres/hosts-spec.ts';
import { names } from '../../../api/postgres/names.ts';
import { canonical } from '../../../lib/digest.ts';
import { childOf } from '../../../observe/common/observation.ts';
import { type EtcdMember, type HostFacts, isBehindNAT } from '../../../observe/postgres/host-report.ts';
import type { Observation } from '../../../observe/postgres/observation.ts';
import { type Texts, textsOf } from '../../common/certificates/tls-secrets.ts';

export const FILE_DIRECTORIES = ['tls', 'remotes', 'monitoring', 'host'];
const FOR_ETCD = ['own-ca.crt', 'member.crt', 'member.key'];

export const addressOfVIP = ({ address }: VirtualIP): string => address.replace(/\/.*/, '');

/** Two addresses of a /24 differ in their last byte, so two clusters that share a host do not clash. */
function virtualIPs({ spec }: HostedCluster): object[] {
  const all = Object.entries(spec.hosts.virtualIPs);
  const taken = all.flatMap(([, { routerID }]) => routerID ?? []);
  return all.map(([name, vip]) => {
    const byte = Number(addressOfVIP(vip).split('.')[3]) || 255;
    const routerID = vip.routerID ?? (taken.includes(byte) ? (byte % 255) + 1 : byte);
    taken.push(routerID);
    return { name, ...vip, routerID };
  });
}

/** What changes while containers run. See `host.py` in the image. */
function hostFile(cluster: HostedCluster, { address }: HostAddress, etcd: EtcdMember[], facts?: HostFacts): string {
  const { ports } = cluster.spec.hosts;
  // Not every NAT lets a host reach itself by its outer address.
  const nameOf = (voter: string): string =>
    voter === address && facts && isBehindNAT(address, facts) ? 'localhost' : voter;
  const peers = (cluster.status.hosts ?? []).filter((host) => host.role !== 'witness' && host.address !== address);
  return canonical({
    address,
    patroniPort: ports.patroni,
    etcd: etcd.flatMap((member) => (member.learner ? [] : `${nameOf(member.address)}:${ports.etcd}`)).sort(),
    peers: peers.map((host) => host.address).sort(),
    virtualIPs: virtualIPs(cluster),
  });
}

/** What a pod would mount, by its path under `files`. A witness gets only what etcd needs. */
export function hostFiles(cluster: HostedCluster, observation: Observation, host: HostAddress): Texts {
  const under = (directory: string, texts: Texts): Texts =>
    Object.fromEntries(Object.entries(texts).map(([name, text]) => [`${directory}/${name}`, text]));
  const secret = (name: string, keys?: string[]): Texts => {
    const live = childOf(observation, 'Secret', name);
    return textsOf(live, keys ?? Object.keys(live?.data ?? {}));
  };
  const holdsNothing =
    host.role === 'witness' && !observation.instances.some(({ name }) => name === instanceOn(cluster, host));
  if (holdsNothing) return under('tls', secret(names.tlsSecret(cluster.name), FOR_ETCD));
  const members = observation.hosts?.etcd?.members;
  const { facts } = observation.hosts?.reports.find(({ address }) => address === host.address) ?? {};
  return {
    ...under('tls', secret(names.tlsSecret(cluster.name))),
    ...under('remotes', secret(names.remotesSecret(cluster.name))),
    ...under('monitoring', childOf(observation, 'ConfigMap', names.monitoring(cluster.name))?.data ?? {}),
    ...(members && { 'host/host.json': hostFile(cluster, host, members, facts) }),
  };
}

/** Which files differ from those that are wanted. `host.json` stays as it is while etcd cannot be read. */
export function fileChanges(
  wanted: Record<string, string>,
  { files }: HostFacts,
): { written: Record<string, string>; removed: string[] } {
  const differs = ([path, text]: [string, string]): boolean =>
    files[path] !== createHash('sha256').update(text).digest('hex');
  return {
    written: Object.fromEntries(Object.entries(wanted).filter(differs)),
    removed: Object.keys(files).filter((path) => !(path in wanted) && !path.startsWith('host/')),
  };
}
