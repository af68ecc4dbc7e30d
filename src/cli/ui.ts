import type { AddressInfo } from 'node:net';
import { type Command, InvalidArgumentError } from 'commander';
import { OPERATOR } from '../api/operator/names.ts';
import { engineFor } from '../engines/engines.ts';
import { clusterKeyOf } from '../kube/cache.ts';
import { messageOf } from '../lib/message.ts';
import { forwardVisualizer } from './forwarding.ts';
import { kubeCommand, type KubeOptions, operatorNamespaceOption, Session } from './session.ts';

function parsePort(text: string): number {
  if (!/^\d{1,5}$/.test(text) || Number(text) > 65535) throw new InvalidArgumentError('It must be a port number.');
  return Number(text);
}

async function serve(
  name: string | undefined,
  options: KubeOptions & { port: number; operatorNamespace: string },
): Promise<void> {
  const session = new Session(options);
  const found = name === undefined ? undefined : await session.anyCluster(name);
  const clusterKey = found && clusterKeyOf(found, engineFor(found.kind).names);
  const server = await forwardVisualizer(session.connection, { ...options, clusterKey }, options.port, (error) =>
    console.error(`howdah: ${messageOf(error)}`),
  );
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/${clusterKey ? `#/${clusterKey}` : ''}`;
  console.log(`The visualizer is at ${url} until this command ends.`);
}

export function uiCommand(): Command {
  return kubeCommand('ui', "forward a local port to the leading operator's visualizer")
    .argument('[name]', 'the cluster to open, on the replica that runs it')
    .option('--port <number>', 'the local port, or 0 for any', parsePort, OPERATOR.visualizerPort)
    .addOption(operatorNamespaceOption())
    .action(serve);
}
