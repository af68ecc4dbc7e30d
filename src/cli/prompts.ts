import type { Command } from 'commander';
import type { CommonResource } from '../api/common/cluster.ts';
import { DEFAULT_ROLE } from '../api/postgres/names.ts';
import { kubeCommand, type KubeOptions, Session } from './session.ts';
import { withRuntime } from './with-runtime.ts';

type Options = KubeOptions & { instance?: string };

/** Runs a client in the primary's container, or in that of the instance which is named. */
async function attach(
  session: Session,
  resource: CommonResource,
  instance: string | undefined,
  client: string[],
): Promise<void> {
  const {
    status = {},
    metadata: { name },
  } = resource;
  const target = instance ?? status.primary;
  if (!target) throw new Error(`${name} has no primary: ${status.step}. --instance names another to connect to`);
  if (!status.instances?.some((each) => each.name === target)) throw new Error(`${name} has no instance ${target}`);
  const { stdin, stdout, stderr } = process;
  const isTerminal = !!stdin.isTTY && stdout.isTTY;
  const command = ['env', `TERM=${process.env.TERM ?? 'dumb'}`, ...client];
  process.exitCode = await withRuntime(session, resource, (runtime) => {
    if (isTerminal) stdin.setRawMode(true);
    return runtime.attach(target, command, { stdin, stdout, stderr, isTerminal });
  }).finally(() => {
    if (isTerminal) stdin.setRawMode(false);
    stdin.destroy();
  });
}

async function psql(name: string, args: string[], options: Options): Promise<void> {
  const session = new Session(options);
  const resource = await session.cluster(name);
  const database = resource.status?.databases?.some((each) => each.name === DEFAULT_ROLE) ? DEFAULT_ROLE : 'postgres';
  await attach(session, resource, options.instance, [`PGDATABASE=${database}`, 'psql', ...args]);
}

async function redisCli(name: string, args: string[], options: Options): Promise<void> {
  const session = new Session(options);
  await attach(session, await session.group(name), options.instance, ['redis-cli', ...args]);
}

export function promptCommands(): Command[] {
  const command = (name: string, description: string): Command =>
    kubeCommand(name, description)
      .argument('<cluster>')
      .argument(`[${name}-arguments...]`, 'after --')
      .option('--instance <name>', 'connect to this instance instead');
  return [
    command('psql', "run psql as the superuser, in the primary's container").action(psql),
    command('redis-cli', "run redis-cli as the administrator, in the master's container").action(redisCli),
  ];
}
