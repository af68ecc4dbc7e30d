import { Exec, type V1Status } from '@kubernetes/client-node';
import type { Command } from 'commander';
import { CONTAINER, DEFAULT_ROLE } from '../api/names.ts';
import { MiB } from '../api/quantity.ts';
import { type KubeOptions, kubeCommand, Session } from './session.ts';

async function psql(name: string, args: string[], options: KubeOptions & { instance?: string }): Promise<void> {
  const session = new Session(options);
  const { status = {} } = await session.cluster(name);
  const target = options.instance ?? status.primary;
  const instance = status.instances?.find((each) => each.name === target);
  if (!target) throw new Error(`${name} has no primary: ${status.step}. --instance names another to connect to`);
  if (!instance) throw new Error(`${name} has no instance ${target}`);

  const { stdin, stdout, stderr } = process;
  const isTerminal = !!stdin.isTTY && stdout.isTTY;
  const database = status.databases?.some((each) => each.name === DEFAULT_ROLE) ? DEFAULT_ROLE : 'postgres';
  const command = ['env', `PGDATABASE=${database}`, `TERM=${process.env.TERM ?? 'dumb'}`, 'psql', ...args];
  if (isTerminal) stdin.setRawMode(true);
  const ended = await new Promise<V1Status>((resolve, reject) => {
    new Exec(session.connection.config)
      .exec(
        session.namespace,
        instance.pod,
        CONTAINER,
        command,
        stdout,
        isTerminal ? null : stderr,
        stdin,
        isTerminal,
        resolve,
      )
      .then((socket) => {
        socket.on('close', () => reject(new Error(`the connection to ${instance.pod} dropped`)));
        // The client sends as fast as it reads, and would hold a whole dump in memory.
        stdin.on('data', () => {
          if (socket.bufferedAmount < MiB) return;
          stdin.pause();
          socket.ping(undefined, undefined, () => stdin.resume());
        });
      }, reject);
  }).finally(() => {
    if (isTerminal) stdin.setRawMode(false);
    stdin.destroy();
  });
  const exitCode = ended.details?.causes?.find(({ reason }) => reason === 'ExitCode')?.message;
  if (ended.status !== 'Success' && !exitCode) throw new Error(ended.message);
  process.exitCode = Number(exitCode ?? 0);
}

export function psqlCommand(): Command {
  return kubeCommand('psql', "run psql as the superuser, in the primary's pod")
    .argument('<cluster>')
    .argument('[psql-arguments...]', 'after --')
    .option('--instance <name>', 'connect to this instance instead')
    .action(psql);
}
