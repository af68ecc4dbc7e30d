import type { AddressInfo } from 'node:net';
import { type Command, InvalidArgumentError } from 'commander';
import { OPERATOR } from '../api/operator/names.ts';
import { messageOf } from '../lib/message.ts';
import { forwardVisualizer } from './forwarding.ts';
import { kubeCommand, type KubeOptions, operatorNamespaceOption, Session } from './session.ts';

function parsePort(text: string): number {
  if (!/^\d{1,5}$/.test(text) || Number(text) > 65535) throw new InvalidArgumentError('It must be a port number.');
  return Number(text);
}

async function serve(options: KubeOptions & { port: number; operatorNamespace: string }): Promise<void> {
  const { connection } = new Session(options);
  const server = await forwardVisualizer(connection, options.operatorNamespace, options.port, (error) =>
    console.error(`howdah: ${messageOf(error)}`),
  );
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
