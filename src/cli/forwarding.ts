import { once } from 'node:events';
import { createServer, type Server, type Socket } from 'node:net';
import { PortForward } from '@kubernetes/client-node';
import { OPERATOR } from '../api/operator/names.ts';
import type { Connection } from '../kube/connection.ts';
import { getObject } from '../kube/read.ts';
import { shardOf } from '../kube/shards.ts';
import { holdersOf } from '../kube/shared-lease.ts';

export interface Where {
  operatorNamespace: string;
  /** Where replicas share the fleet, it picks the one that runs this cluster. */
  clusterKey?: string;
}

export async function leaderPod(
  connection: Connection,
  { operatorNamespace: namespace, clusterKey }: Where,
): Promise<string> {
  const lease = await getObject(connection, { kind: 'Lease', namespace, name: OPERATOR.lease });
  if (!lease) throw new Error(`no operator has run in the namespace ${namespace}. --operator-namespace names another`);
  const holders = Object.entries(holdersOf(lease) ?? {});
  if (holders.length > 1 && !clusterKey)
    throw new Error(`${holders.length} replicas share the fleet, and each shows its own clusters. Name a cluster`);
  const [sharer = ''] = holders.find(([, { shards }]) => !clusterKey || shards.includes(shardOf(clusterKey))) ?? [];
  const [pod] = (holders.length > 0 ? sharer : (lease.spec?.holderIdentity ?? '')).split('_');
  if (!pod) throw new Error('no replica of the operator is leading');
  return pod;
}

/** The leader is looked up for each connection, so the page follows it to a new pod. */
async function relay(connection: Connection, where: Where, socket: Socket): Promise<void> {
  const pod = await leaderPod(connection, where);
  const tunnel = await new PortForward(connection.config).portForward(
    where.operatorNamespace,
    pod,
    [OPERATOR.visualizerPort],
    socket,
    null,
    socket,
  );
  if (typeof tunnel === 'function') return;
  if (socket.destroyed) tunnel.terminate();
  tunnel.on('close', () => socket.end());
  socket.on('close', () => tunnel.terminate());
}

/** Listens on the loopback, and leads each connection to the leading operator's visualizer. */
export async function forwardVisualizer(
  connection: Connection,
  where: Where,
  port: number,
  onError: (error: unknown) => void,
): Promise<Server> {
  await leaderPod(connection, where);
  const server = createServer({ noDelay: true }, (socket) => {
    socket.on('error', () => socket.destroy());
    relay(connection, where, socket).catch((error: unknown) => {
      onError(error);
      socket.destroy();
    });
  });
  await once(server.listen(port, '127.0.0.1'), 'listening');
  return server;
}
