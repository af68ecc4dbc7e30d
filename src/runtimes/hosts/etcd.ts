import { z } from 'zod';
import { containerName, ETCD, ETCD_PREFIX, type HostedCluster } from '../../api/postgres/host-names.ts';
import type { EtcdState } from '../../observe/postgres/host-report.ts';
import type { HostConnection } from './connection.ts';

// etcd is asked from inside its own container, so no port but sshd's need be open to the operator.

const decoded = z.string().transform((text) => Buffer.from(text, 'base64').toString());
const range = z.object({ kvs: z.array(z.object({ key: decoded, value: decoded.default('') })).default([]) });

export const inEtcd = (cluster: HostedCluster, ...command: string[]): string[] => [
  'docker',
  'exec',
  '--interactive',
  containerName(cluster, ETCD),
  ...command,
];

/** Both reads need a quorum, so a member that is cut off tells nothing stale. */
export async function readEtcd(cluster: HostedCluster, connection: HostConnection, via: string): Promise<EtcdState> {
  const at = Date.now();
  const both = `etcdctl get --prefix ${ETCD_PREFIX} --write-out json && etcdctl member list`;
  const [keys = '', ...members] = (await connection.run(inEtcd(cluster, 'sh', '-c', both))).trim().split('\n');
  return {
    via,
    at,
    keys: Object.fromEntries(
      range.parse(JSON.parse(keys)).kvs.map(({ key, value }) => [key.slice(ETCD_PREFIX.length), value]),
    ),
    // Not as JSON, where an ID is a number that a double cannot hold.
    members: members.map((line) => {
      const [id = '', state, , peer = '', , learner] = line.split(', ');
      return { id, address: new URL(peer).hostname, started: state === 'started', learner: learner === 'true' };
    }),
  };
}

/** `null` deletes the key. */
export async function writeEtcd(
  cluster: HostedCluster,
  connection: HostConnection,
  [key, value]: [string, string | null],
  signal: AbortSignal,
): Promise<void> {
  await connection.run(
    inEtcd(cluster, 'etcdctl', value === null ? 'del' : 'put', ETCD_PREFIX + key),
    value ?? '',
    signal,
  );
}
