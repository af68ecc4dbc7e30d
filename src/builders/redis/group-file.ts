import { createHash } from 'node:crypto';
import type { Manifest } from '../../api/common/objects.ts';
import type { Accepted } from '../../api/redis/accepted.ts';
import { wordsOfRules } from '../../api/redis/config.ts';
import type { GroupFile, Upstream } from '../../api/redis/contract.ts';
import type { Failover } from '../../api/redis/failover.ts';
import { REDIS_PORT, redisNames, SENTINEL_PORT } from '../../api/redis/names.ts';
import { canonical, digest } from '../../lib/digest.ts';
import { millisecondsOf, SECOND } from '../../lib/time.ts';
import type { RedisInstance, RedisObservation } from '../../observe/redis/observation.ts';
import { isSourceUndecided, wantedSource } from '../../observe/redis/source.ts';
import { clusterLabels, secret } from '../common/child.ts';
import { componentLabels } from './pods.ts';
import { forbidsFailover, transportOf, UNREACHABLE_QUORUM } from './transport.ts';

const SENTINEL_ON_SERVERS =
  '&__sentinel__:hello +multi +exec +ping +info +role +subscribe +publish +slaveof +replicaof +config|rewrite +client|setname +client|kill +script|kill';
const CLIENTS_ON_SENTINELS = `&* +auth +hello +ping +info +role +command +subscribe +psubscribe +unsubscribe +punsubscribe +client|setname +client|setinfo +client|getname +client|id
  +sentinel|get-master-addr-by-name +sentinel|master +sentinel|masters +sentinel|replicas +sentinel|slaves +sentinel|sentinels +sentinel|myid`;
const EVERYTHING = '~* &* +@all';

function aclUser(rules: string[], ...passwords: (string | undefined)[]): string[] {
  const hashes = passwords.flatMap((password) =>
    password ? `#${createHash('sha256').update(password).digest('hex')}` : [],
  );
  return ['on', ...hashes, ...rules];
}

const ownUser = (rules: string, password: string): string[] => aclUser(wordsOfRules(rules), password);

function peersOf(instances: RedisInstance[], port: number, before: GroupFile['servers'] = []): GroupFile['servers'] {
  return instances.flatMap(({ name, host, nodePort, pod }) => {
    const nodeHost = pod?.nodeHost ?? before.find((peer) => peer.name === name)?.nodeHost;
    return host ? { name, address: [host, port], ...(nodePort && { nodePort, nodeHost }) } : [];
  });
}

/** A new group's servers wait for the source of their keys, so that they take no write before it. */
function awaitsSource(observation: RedisObservation, upstream?: Upstream): boolean {
  const source = wantedSource(observation);
  return isSourceUndecided(observation) || (!!source && !source.operation && !upstream);
}

/** A master that is cut off then stops taking writes. It would also stop one whose first replicas are still syncing. */
function needsAReplica({ cluster, instances, group }: RedisObservation): boolean {
  const isOn = group?.settings['min-replicas-to-write'] === '1';
  return cluster.spec.instances >= 3 && (isOn || instances.some(({ pod }) => pod?.member?.follows));
}

export function quorumOf({ spec: { sentinels } }: Failover): number {
  return sentinels.quorum ?? Math.floor(sentinels.instances / 2) + 1;
}

export function versioned(file: Omit<GroupFile, 'version'>): GroupFile {
  return { ...file, version: digest({ ...file, version: undefined }) };
}

/** What of the file follows from the pods and their Services. */
export function layoutOf(observation: RedisObservation): Pick<GroupFile, 'servers' | 'sentinels' | 'settings'> {
  const downAfter = millisecondsOf(observation.cluster.spec.sentinels.downAfter) / SECOND;
  return {
    servers: peersOf(observation.instances, REDIS_PORT, observation.group?.servers),
    sentinels: peersOf(observation.sentinels, SENTINEL_PORT, observation.group?.sentinels),
    settings: {
      'min-replicas-to-write': needsAReplica(observation) ? '1' : '0',
      'min-replicas-max-lag': `${Math.max(downAfter - 1, 2)}`,
    },
  };
}

export function groupFileOf(
  observation: RedisObservation,
  { passwords, masterName, logins, settings, rules }: Accepted,
  upstream?: Upstream,
): GroupFile {
  const [{ cluster }, layout, transport] = [observation, layoutOf(observation), transportOf(observation, upstream)];
  const users = Object.entries(logins).flatMap(([name, { password, former }]) =>
    rules[name] ? [[name, aclUser(rules[name], password, former?.password)] as const] : [],
  );
  const howdah = ownUser(EVERYTHING, passwords.admin);
  return versioned({
    ...layout,
    ...transport,
    hasMetrics: !!cluster.spec.monitoring?.enabled,
    masterName,
    serverLabels: { ...clusterLabels(cluster), ...componentLabels(false) },
    isAccepted: !!settings && !awaitsSource(observation, transport.upstream),
    adminPassword: passwords.admin,
    settings: {
      ...layout.settings,
      'repl-diskless-sync-delay': '1',
      ...settings,
      masteruser: 'howdah-replication',
      masterauth: passwords.replication,
    },
    users: {
      default: ['off'],
      ...Object.fromEntries(users),
      howdah,
      'howdah-replication': ownUser('+psync +replconf +ping', passwords.replication),
      'howdah-sentinel': ownUser(SENTINEL_ON_SERVERS, passwords.sentinel),
    },
    sentinel: {
      quorum: forbidsFailover(transport) ? UNREACHABLE_QUORUM : quorumOf(cluster),
      settings: {
        'auth-user': 'howdah-sentinel',
        'auth-pass': passwords.sentinel,
        'down-after-milliseconds': `${millisecondsOf(cluster.spec.sentinels.downAfter)}`,
        // An election that nobody won is held again after twice this.
        'failover-timeout': '5000',
        'parallel-syncs': '16',
      },
      users: { default: ownUser(CLIENTS_ON_SENTINELS, passwords.sentinelClient), howdah },
    },
  });
}

export function groupSecret(cluster: Failover, file: GroupFile, kept: string): Manifest {
  return secret(cluster, redisNames.groupSecret(cluster), { 'group.json': canonical(file), 'accepted.json': kept });
}
