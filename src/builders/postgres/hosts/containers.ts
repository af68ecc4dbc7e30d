import type { V1PodSpec } from '@kubernetes/client-node';
import { labels } from '../../../api/common/names.ts';
import { dataClaimOf, type Manifest, onlyData } from '../../../api/common/objects.ts';
import {
  dockerLabels,
  ETCD,
  HOST_FILES,
  type HostedCluster,
  onHost,
  POSTGRES_UID,
  VIP,
} from '../../../api/postgres/host-names.ts';
import { paths } from '../../../api/postgres/names.ts';
import { canonical, digest } from '../../../lib/digest.ts';
import { amountOf } from '../../../lib/quantity.ts';
import type { ContainerSpec, EtcdMember } from '../../../observe/postgres/host-report.ts';

const COMMON = [
  '--network=host',
  '--read-only',
  '--cap-drop=ALL',
  '--security-opt=no-new-privileges',
  '--log-driver=local',
];
const AS_POSTGRES = [
  `--user=${POSTGRES_UID}:${POSTGRES_UID}`,
  `--tmpfs=${paths.run}:uid=${POSTGRES_UID},gid=${POSTGRES_UID},mode=700`,
];
/** Also after a reboot, and after somebody has stopped it by hand before one. */
const LASTING = '--restart=always';

const mount = (source: string, target: string, ...more: string[]): string =>
  `--mount=${['type=bind', `source=${source}`, `target=${target}`, ...more].join(',')}`;

const files = (cluster: HostedCluster, ...targets: string[]): string[] =>
  targets.map((target) => mount(onHost(cluster, 'files', target.split('/').at(-1) ?? ''), target, 'readonly'));

export const hashOf = ({ image, options, command }: ContainerSpec): string => digest([image, options, command]);

function limitsOf({ requests = {}, limits = {} }: Record<string, Record<string, string> | undefined>): string[] {
  return [
    limits.memory && `--memory=${Math.ceil(amountOf(limits.memory))}`,
    limits.memory && `--memory-swap=${Math.ceil(amountOf(limits.memory))}`,
    limits.cpu && `--cpus=${amountOf(limits.cpu)}`,
    requests.memory && `--memory-reservation=${Math.ceil(amountOf(requests.memory))}`,
    requests.cpu && `--cpu-shares=${Math.max(2, Math.round(amountOf(requests.cpu) * 1024))}`,
  ].filter((option): option is string => !!option);
}

/** A member's or a scratch pod, as one container. */
export function podContainer(cluster: HostedCluster, pod: Manifest, address: string): ContainerSpec {
  const { metadata } = pod;
  const spec = pod.spec as V1PodSpec;
  const [{ image = '', args = [], env = [], resources = {} } = {}] = spec.containers;
  const [claim, temporary] = [dataClaimOf(spec as never), onHost(cluster, 'tmp', metadata.name)];
  const fields: Record<string, string> = { 'metadata.name': metadata.name, 'status.podIP': address };
  const containers = [{ env: env.filter(({ name }) => name.endsWith('PORT')) }];
  const described = { ...pod, spec: { containers, volumes: onlyData(spec.volumes as never) } };
  return {
    name: metadata.name,
    image,
    command: args,
    directories: [{ path: temporary }],
    options: [
      ...COMMON,
      ...AS_POSTGRES,
      ...(metadata.labels?.[labels.scratch] ? [] : [LASTING]),
      ...limitsOf(resources as never),
      // A ceiling, as the emptyDir of a pod has. Only what parallel queries use is taken.
      '--shm-size=1t',
      `--stop-timeout=${spec.terminationGracePeriodSeconds}`,
      `--label=${dockerLabels.pod}=${canonical(described)}`,
      ...env.map(
        ({ name, value, valueFrom }) => `--env=${name}=${value ?? fields[valueFrom?.fieldRef?.fieldPath ?? '']}`,
      ),
      claim ? mount(onHost(cluster, 'volumes', claim), paths.data) : `--tmpfs=${paths.data}:uid=${POSTGRES_UID}`,
      mount(temporary, '/tmp'),
      ...files(cluster, paths.tls, paths.remotes, paths.monitoring, HOST_FILES),
    ],
  };
}

export const peerURL = ({ spec }: HostedCluster, address: string): string =>
  `https://${address}:${spec.hosts.ports.etcdPeer}`;

interface EtcdOptions {
  image: string;
  trust: string;
  members?: EtcdMember[];
  isFresh: boolean;
  isBehindNAT?: boolean;
}

/** With no `members` it founds a new etcd. `trust` changes with the CAs, which etcd only reads when it starts. */
export function etcdContainer(
  cluster: HostedCluster,
  address: string,
  { image, trust, members, isFresh, isBehindNAT }: EtcdOptions,
): ContainerSpec {
  const [client, peer] = [`https://${address}:${cluster.spec.hosts.ports.etcd}`, peerURL(cluster, address)];
  const onHostItself = (url: string, name: string): string => (isBehindNAT ? url.replace(address, name) : url);
  const tls = { CERT_FILE: 'member.crt', KEY_FILE: 'member.key', TRUSTED_CA_FILE: 'own-ca.crt' };
  const settings: Record<string, string | number | boolean> = {
    ETCD_NAME: address,
    ETCD_DATA_DIR: '/etcd/data',
    ETCD_LISTEN_CLIENT_URLS: onHostItself(client, '0.0.0.0'),
    ETCD_ADVERTISE_CLIENT_URLS: client,
    ETCD_LISTEN_PEER_URLS: onHostItself(peer, '0.0.0.0'),
    ETCD_INITIAL_ADVERTISE_PEER_URLS: peer,
    ETCD_INITIAL_CLUSTER_TOKEN: cluster.uid,
    ETCD_AUTO_COMPACTION_RETENTION: '1h',
    ETCD_SNAPSHOT_COUNT: 5000,
    ETCD_LOG_LEVEL: 'warn',
    ...Object.fromEntries(
      ['ETCD_', 'ETCD_PEER_'].flatMap((side) => [
        [`${side}CLIENT_CERT_AUTH`, true],
        ...Object.entries(tls).map(([name, file]) => [side + name, `${paths.tls}/${file}`]),
      ]),
    ),
    ETCDCTL_ENDPOINTS: onHostItself(client, 'localhost'),
    ETCDCTL_CACERT: `${paths.tls}/own-ca.crt`,
    ETCDCTL_CERT: `${paths.tls}/member.crt`,
    ETCDCTL_KEY: `${paths.tls}/member.key`,
    ETCDCTL_COMMAND_TIMEOUT: '3s',
    HOWDAH_TRUST: trust,
  };
  const initial = (members ?? [{ address }]).map((each) => `${each.address}=${peerURL(cluster, each.address)}`);
  return {
    name: ETCD,
    image,
    command: ['howdah-etcd'],
    directories: [{ path: onHost(cluster, ETCD), keep: true, mark: isFresh ? 'fresh' : undefined }],
    options: [
      ...COMMON,
      ...AS_POSTGRES,
      LASTING,
      ...Object.entries(settings).map(([name, value]) => `--env=${name}=${value}`),
      mount(onHost(cluster, ETCD), '/etcd'),
      ...files(cluster, paths.tls),
    ],
    firstOptions: [
      `--env=ETCD_INITIAL_CLUSTER=${initial.join(',')}`,
      `--env=ETCD_INITIAL_CLUSTER_STATE=${members ? 'existing' : 'new'}`,
    ],
  };
}

/** It follows `host.json`, so an edit of the virtual IPs or of the members moves none. */
export function vipContainer(cluster: HostedCluster, image: string): ContainerSpec {
  return {
    name: VIP,
    image,
    command: ['howdah-vip'],
    options: [
      ...COMMON,
      LASTING,
      '--user=0:0',
      '--cap-add=NET_ADMIN',
      '--cap-add=NET_RAW',
      '--tmpfs=/run',
      ...files(cluster, HOST_FILES),
    ],
  };
}
