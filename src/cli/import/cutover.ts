import type { Command } from 'commander';
import { POSTGRES } from '../../api/postgres/names.ts';
import { engineFor } from '../../engines/engines.ts';
import { parseDuration, type WaitOptions, withWaiting } from '../follow.ts';
import { request } from '../request.ts';
import { kubeCommand, type KubeOptions, outputOption, Session } from '../session.ts';
import { confirm } from '../terminal.ts';

type Options = KubeOptions &
  WaitOptions & { yes?: boolean; reverse?: boolean; reverseHost?: string; deadline?: number };

async function cutOver(named: string, options: Options): Promise<void> {
  const session = new Session(options);
  const { kind, metadata } = await session.onlyCluster(named);
  const [cluster, { reverse, reverseHost }] = [metadata.name, options];
  const deadline = options.deadline === undefined ? undefined : `${options.deadline / 1000}s`;
  if (kind !== POSTGRES.kind && (reverse ?? reverseHost ?? deadline))
    throw new Error('--reverse, --reverse-host and --deadline are for PostgreSQL');
  const warning = `This stops writes on the server that ${cluster} follows, and has ${cluster} take them.`;
  await confirm(warning, cluster, options.yes);
  const spec = { cluster, type: 'Cutover', reverse, reverseHost, deadline };
  await request(session, engineFor(kind).names.runKinds[0], spec, options);
}

export function cutoverCommand(): Command {
  return withWaiting(kubeCommand('cutover', 'have a cluster take over from the server that it follows'))
    .argument('<cluster>')
    .option('--reverse', 'send changes back to that server afterwards')
    .option('--reverse-host <host>', 'by which that server reaches the primary')
    .option('--deadline <duration>', 'open that server again after this long (default: 1m)', parseDuration)
    .option('-y, --yes', 'do not ask first')
    .addOption(outputOption())
    .action(cutOver);
}
