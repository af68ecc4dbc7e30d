import type { Command } from 'commander';
import { DEFAULT_ROLE } from '../api/postgres/names.ts';
import { type KubeOptions, kubeCommand, Session } from './session.ts';
import { withRuntime } from './with-runtime.ts';

async function psql(name: string, args: string[], options: KubeOptions & { instance?: string }): Promise<void> {
  const session = new Session(options);
  const resource = await session.cluster(name);
  const { status = {} } = resource;
  const target = options.instance ?? status.primary;
  if (!target) throw new Error(`${name} has no primary: ${status.step}. --instance names another to connect to`);
  if (!status.instances?.some((each) => each.name === target)) throw new Error(`${name} has no instance ${target}`);

  const { stdin, stdout, stderr } = process;
  const isTerminal = !!stdin.isTTY && stdout.isTTY;
  const database = status.databases?.some((each) => each.name === DEFAULT_ROLE) ? DEFAULT_ROLE : 'postgres';
  const command = ['env', `PGDATABASE=${database}`, `TERM=${process.env.TERM ?? 'dumb'}`, 'psql', ...args];
  process.exitCode = await withRuntime(session, resource, (runtime) => {
    if (isTerminal) stdin.setRawMode(true);
    return runtime.attach(target, command, { stdin, stdout, stderr, isTerminal });
  }).finally(() => {
    if (isTerminal) stdin.setRawMode(false);
    stdin.destroy();
  });
}

export function psqlCommand(): Command {
  return kubeCommand('psql', "run psql as the superuser, in the primary's container")
    .argument('<cluster>')
    .argument('[psql-arguments...]', 'after --')
    .option('--instance <name>', 'connect to this instance instead')
    .action(psql);
}
