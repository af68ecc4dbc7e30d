import { once } from 'node:events';
import { createServer, type Server, type Socket } from 'node:net';
import { PortForward } from '@kubernetes/client-node';
import { OPERATOR } from '../api/operator/names.ts';
import type { Connection } from '../kube/connection.ts';
import { getObject } from '../kube/read.ts';

export async function leaderPod(connection: Connection, namespace: string): Promise<string> {
  const lease = await getObject(connection, { kind: 'Lease', namespace, name: OPERATOR.lease });
  if (!lease) throw new Error(`no operator has run in the namespace ${namespace}. --operator-namespace names another`);
  const [pod] = lease.spec?.holderIdentity?.split('_') ?? [];
  if (!pod) throw new Error('no replica of the operator is leading');
  return pod;
}

/** The leader is looked up for each connection, so the page follows it to a new pod. */
async function relay(connection: Connection, namespace: string, socket: Socket): Promise<void> {
  const pod = await leaderPod(connection, namespace);
  const tunnel = await new PortForward(connection.config).portForward(
    namespace,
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
  namespace: string,
  port: number,
  onError: (error: unknown) => void,
): Promise<Server> {
  await leaderPod(connection, namespace);
  const server = createServer({ noDelay: true }, (socket) => {
    socket.on('error', () => socket.destroy());
    relay(connection, namespace, socket).catch((error: unknown) => {
      onError(error);
      socket.destroy();
    });
  });
  await once(server.listen(port, '127.0.0.1'), 'listening');
  return server;
}
