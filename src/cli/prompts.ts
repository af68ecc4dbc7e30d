import type { Command } from 'commander';
import { MINUTE } from '../lib/time.ts';
import { findOwnDatabase } from '../postgres/own-database.ts';
import type { Runtime } from '../runtimes/runtime.ts';
import { chosenInstance } from './instances.ts';
import { type KubeOptions, kubeCommand, Session } from './session.ts';
import { postgresClusterOf, withRuntime } from './with-runtime.ts';

type Options = KubeOptions & { instance?: string };

async function attach(runtime: Runtime, instance: string, client: string[]): Promise<void> {
  const { stdin, stdout, stderr } = process;
  const isTerminal = !!stdin.isTTY && stdout.isTTY;
  const command = ['env', `TERM=${process.env.TERM ?? 'dumb'}`, ...client];
  if (isTerminal) stdin.setRawMode(true);
  process.exitCode = await runtime.attach(instance, command, { stdin, stdout, stderr, isTerminal }).finally(() => {
    if (isTerminal) stdin.setRawMode(false);
    stdin.destroy();
  });
}

async function psql(name: string, args: string[], options: Options): Promise<void> {
  const session = new Session(options);
  const resource = await session.cluster(name);
  const instance = chosenInstance(resource, options.instance);
  await withRuntime(session, resource, async (runtime) => {
    const run = runtime.executor(AbortSignal.timeout(MINUTE));
    // psql says best why the server does not answer.
    const database = await findOwnDatabase(run, instance, postgresClusterOf(resource)).catch(() => 'postgres');
    await attach(runtime, instance, [`PGDATABASE=${database}`, 'psql', ...args]);
  });
}

async function redisCli(name: string, args: string[], options: Options): Promise<void> {
  const session = new Session(options);
  const resource = await session.group(name);
  const instance = chosenInstance(resource, options.instance);
  await withRuntime(session, resource, (runtime) => attach(runtime, instance, ['redis-cli', ...args]));
}

export function promptCommands(): Command[] {
  const command = (name: string, description: string): Command =>
    kubeCommand(name, description)
      .argument('<cluster>')
      .argument(`[${name}-arguments...]`, "after --, if they could be taken for howdah's own")
      .option('--instance <name>', 'connect to this instance instead')
      .allowUnknownOption();
  return [
    command('psql', "run psql as the superuser, in the primary's container").action(psql),
    command('redis-cli', "run redis-cli as the administrator, in the master's container").action(redisCli),
  ];
}
