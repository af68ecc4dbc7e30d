import { Command } from 'commander';
import { addressOf } from '../../api/common/objects.ts';
import { isClosedForImport, isImporting } from '../../api/postgres/import-status.ts';
import { objectPath } from '../../kube/connection.ts';
import { follow, type WaitOptions, withWaiting } from '../follow.ts';
import { request } from '../request.ts';
import { kubeCommand, type KubeOptions, outputOption, Session } from '../session.ts';
import { confirm } from '../terminal.ts';
import { checkCommand } from './check.ts';

type Options = KubeOptions & WaitOptions & { yes?: boolean; recopy?: boolean };

async function verify(cluster: string, options: Options): Promise<void> {
  const session = new Session(options);
  await session.cluster(cluster);
  await request(session, 'PostgresOperation', { cluster, type: 'Verify', recopy: options.recopy }, options);
}

async function restart(cluster: string, options: Options): Promise<void> {
  const session = new Session(options);
  const { dataID } = (await session.cluster(cluster)).status ?? {};
  if (!dataID) throw new Error(`${cluster} has no data yet, and tries its first copy again by itself`);
  await confirm(`This replaces the data of ${cluster} with a new copy of its source.`, cluster, options.yes);
  await request(session, 'PostgresOperation', { cluster, type: 'RestartImport', dataID }, options);
}

async function end(name: string, options: Options): Promise<void> {
  const session = new Session(options);
  const cluster = await session.cluster(name);
  const { status = {} } = cluster;
  if (!isImporting({ status })) throw new Error(`${name} has no import under way`);
  if (!status.dataID) throw new Error(`${name} has no data yet. To give up, delete it`);
  const warning = isClosedForImport({ status })
    ? `This gives up the import, and opens ${name} with what it has. The source goes on taking writes.`
    : `This stops the changes of ${name} from flowing back to its source.`;
  await confirm(warning, name, options.yes);
  const patched = await session.connection.json({
    method: 'PATCH',
    path: objectPath(addressOf(cluster)),
    contentType: 'application/merge-patch+json',
    body: { spec: { source: null } },
  });
  if (!options.wait) return session.print(patched, `Asked ${name} to end its import`);
  const ended = await follow(
    () => session.cluster(name),
    (found) => ({ step: found.status?.step, done: !isImporting({ status: found.status ?? {} }) }),
    options,
  );
  const { warnings = [], reopenSQL } = ended.status?.import ?? {};
  const reopening = reopenSQL
    ? [`The source is closed. To open it, run this in another of its databases: ${reopenSQL};`]
    : [];
  session.print(ended, ['The import has ended', ...warnings, ...reopening].join('\n'));
  if (warnings.length > 0) process.exitCode = 1;
}

const subcommand = (name: string, description: string): Command =>
  withWaiting(kubeCommand(name, description)).argument('<cluster>').addOption(outputOption());

export function importCommand(): Command {
  return new Command('import')
    .description('check, verify, restart or end an import that follows its source')
    .addCommand(checkCommand())
    .addCommand(
      subcommand('verify', 'compare the tables on both sides')
        .option('--recopy', 'copy those that differ again')
        .action(verify),
    )
    .addCommand(subcommand('restart', 'copy the source anew').option('-y, --yes', 'do not ask first').action(restart))
    .addCommand(
      subcommand('end', 'give up the import, or stop sending changes back')
        .option('-y, --yes', 'do not ask first')
        .action(end),
    );
}
