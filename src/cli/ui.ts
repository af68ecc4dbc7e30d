import { once } from 'node:events';
import { type AddressInfo, createServer, type Socket } from 'node:net';
import { PortForward } from '@kubernetes/client-node';
import { type Command, InvalidArgumentError } from 'commander';
import { OPERATOR } from '../api/operator/names.ts';
import type { Connection } from '../kube/connection.ts';
import { getObject } from '../kube/read.ts';
import { messageOf } from '../lib/message.ts';
import { kubeCommand, type KubeOptions, operatorNamespaceOption, Session } from './session.ts';

async function leaderPod(connection: Connection, namespace: string): Promise<string> {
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

function parsePort(text: string): number {
  if (!/^\d{1,5}$/.test(text) || Number(text) > 65535) throw new InvalidArgumentError('It must be a port number.');
  return Number(text);
}

async function serve(options: KubeOptions & { port: number; operatorNamespace: string }): Promise<void> {
  const { connection } = new Session(options);
  const namespace = options.operatorNamespace;
  await leaderPod(connection, namespace);
  const server = createServer({ noDelay: true }, (socket) => {
    socket.on('error', () => socket.destroy());
    relay(connection, namespace, socket).catch((error: unknown) => {
      console.error(`howdah: ${messageOf(error)}`);
      socket.destroy();
    });
  });
  await once(server.listen(options.port, '127.0.0.1'), 'listening');
  console.log(
    `The visualizer is at http://127.0.0.1:${(server.address() as AddressInfo).port}/ until this command ends.`,
  );
}

export function uiCommand(): Command {
  return kubeCommand('ui', "forward a local port to the leading operator's visualizer")
    .option('--port <number>', 'the local port, or 0 for any', parsePort, OPERATOR.visualizerPort)
    .addOption(operatorNamespaceOption())
    .action(serve);
}
