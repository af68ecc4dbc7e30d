import { type Command, InvalidArgumentError } from 'commander';
import { holds } from '../../api/common/cluster-status.ts';
import type { Manifest } from '../../api/common/objects.ts';
import { type Cluster, type ClusterResource, isStandby } from '../../api/postgres/cluster.ts';
import { nameRefusal } from '../../api/postgres/role-spec.ts';
import { recoveryCluster } from '../../builders/postgres/recovery-cluster.ts';
import type { Executor } from '../../lib/executor.ts';
import { messageOf } from '../../lib/message.ts';
import { DAY, standardTime } from '../../lib/time.ts';
import { findOwnDatabase } from '../../postgres/own-database.ts';
import { undoIsolation } from '../../postgres/recovery/isolation.ts';
import { type Recovered, recoverTables } from '../../postgres/recovery/recover-tables.ts';
import { parseTableName, refuseExisting } from '../../postgres/recovery/table-names.ts';
import { measureDatabases } from '../../postgres/upgrade.ts';
import type { Runtime } from '../../runtimes/runtime.ts';
import { parseDuration } from '../follow.ts';
import { type KubeOptions, kubeCommand, outputOption, Session } from '../session.ts';
import { confirm, plain, table } from '../terminal.ts';
import { postgresClusterOf, withRuntime } from '../with-runtime.ts';
import { pipeDump } from './pipe.ts';
import { awaitScratchCopy, createScratchCopy, removeScratchCopy } from './scratch-copy.ts';
import { archiveUpToNow, clockOf, windowRefusal } from './window.ts';

type Options = KubeOptions & {
  table: string[];
  time: string;
  database?: string;
  into?: string;
  repository?: string;
  timeout?: number;
  keep?: boolean;
  yes?: boolean;
};

/** A large table takes as long as it takes. */
const patient =
  (runtime: Runtime): Executor =>
  (...request) =>
    runtime.executor(new AbortController().signal)(...request);

const say = (step: string): void => console.error(plain(step));

function parseTime(text: string): string {
  const time = standardTime(text);
  if (!time) throw new InvalidArgumentError('It must be a time with a zone, such as 2030-01-31T18:00:00Z.');
  return time;
}

function writablePrimaryOf(cluster: Cluster): string {
  const { name, status } = cluster;
  if (isStandby(cluster)) throw new Error(`${name} is a standby cluster, and takes no writes`);
  if (!status.primary || !holds(status, 'Available'))
    throw new Error(`${name} has no primary that takes writes: ${status.step}`);
  return status.primary;
}

/** Refuses whatever can be refused before the restore, and gives the scratch copy's manifest and the database. */
async function prepare(resource: ClusterResource, run: Executor, options: Options): Promise<[Manifest, string]> {
  const [cluster, { time, into }] = [postgresClusterOf(resource), options];
  const instance = writablePrimaryOf(cluster);
  const repository = cluster.spec.backup.repositories.find(({ name }) => name === (options.repository ?? name));
  const known = cluster.status.repositories?.find(({ name }) => name === repository?.name);
  if (!repository || !known)
    throw new Error(`${cluster.name} has no repository ${options.repository ?? 'with backups'} to recover from`);
  const refusal = windowRefusal(known, time, await clockOf(run, instance)) ?? nameRefusal(into);
  if (refusal) throw new Error(refusal);

  const name = options.database ?? (await findOwnDatabase(run, instance, cluster));
  const tables = options.table
    .map(parseTableName)
    .map((each) => ({ ...each, schema: into ?? each.schema ?? 'public' }));
  await refuseExisting({ run, instance, name }, tables);
  const where = `${into ? `the schema ${into} of ` : ''}the database ${name}`;
  const warning = `This restores a scratch copy of ${cluster.name} to ${time}, and copies ${options.table.join(', ')} from it to ${where}.`;
  await confirm(warning, cluster.name, options.yes);
  if (!(Date.parse(time) < Date.parse(known.recoverableTo ?? ''))) await archiveUpToNow(run, instance);
  const liveBytes = await measureDatabases(run, instance);
  return [recoveryCluster(resource, cluster, { repository, time, liveBytes }), name];
}

async function copyBack(
  session: Session,
  named: string,
  copy: ClusterResource,
  name: string,
  options: Options,
): Promise<Recovered> {
  // The primary may have changed during the restore.
  const resource = await session.cluster(named);
  const [source, primary] = [copy, resource].map((each) => writablePrimaryOf(postgresClusterOf(each))) as [
    string,
    string,
  ];
  return withRuntime(session, resource, (runtime) =>
    withRuntime(session, copy, async (ofCopy) => {
      const scratch = { run: patient(ofCopy), instance: source, name };
      const recovered = await recoverTables({
        ...options,
        scratch,
        live: { run: patient(runtime), instance: primary, name },
        pipe: (dump, load) =>
          pipeDump({ runtime: ofCopy, instance: source }, { runtime, instance: primary }, dump, load),
        tables: options.table.map(parseTableName),
        say,
      });
      if (options.keep) await undoIsolation(scratch).catch((error: unknown) => say(messageOf(error)));
      return recovered;
    }),
  );
}

function describeResult({ tables, putBack, notPutBack }: Recovered, database: string, options: Options): string {
  const total = tables.reduce((sum, { rows }) => sum + rows, 0);
  return [
    `Recovered ${options.table.join(', ')} into the database ${database}, with the ${total} rows of ${options.time}:`,
    table([['TABLE OR PARTITION', 'ROWS'], ...tables.map((each) => [each.table, String(each.rows)])]),
    ...putBack.map((what) => `Put back ${what}.`),
    ...notPutBack.map(
      ({ what, why, definition }) =>
        `Not put back: ${what}. ${why}.${definition?.replace(/^|\n/g, '\n    ').replaceAll('\t', '  ') ?? ''}`,
    ),
  ].join('\n');
}

async function recover(named: string, options: Options): Promise<void> {
  options.table.forEach(parseTableName);
  const session = new Session(options);
  const resource = await session.cluster(named);
  const [manifest, database] = await withRuntime(session, resource, (runtime) =>
    prepare(resource, patient(runtime), options),
  );
  const { name } = manifest.metadata;
  const kept = `The scratch copy ${name} is kept, and is used again for the same --time. To remove it: kubectl delete pgc ${name} ${session.flags}`;
  await createScratchCopy(session, manifest);
  say(`Restoring the scratch copy ${name}`);
  try {
    const copy = await awaitScratchCopy(session, manifest, options.timeout ?? DAY);
    const recovered = await copyBack(session, named, copy, database, options);
    session.print({ database, time: options.time, ...recovered }, describeResult(recovered, database, options));
    if (options.keep) say(kept);
    else await removeScratchCopy(session, copy).catch((error: unknown) => say(`${messageOf(error)}\n${kept}`));
  } catch (error) {
    throw new Error(`${messageOf(error)}\n${kept}`, { cause: error });
  }
}

export function recoverCommand(): Command {
  return kubeCommand('recover', 'bring tables back from the archive, while the cluster serves')
    .argument('<cluster>')
    .requiredOption(
      '--table <name>',
      'TABLE or SCHEMA.TABLE, quoted as in SQL; repeat it for several',
      (name: string, earlier?: string[]) => [...(earlier ?? []), name],
    )
    .requiredOption('--time <time>', 'a moment at which they were whole, with a zone', parseTime)
    .option('--database <name>', 'default: app, or else the first of spec.databases')
    .option('--into <schema>', 'put them in this schema, without views or foreign keys')
    .option('--repository <name>', 'default: the first')
    .option('--keep', 'keep the scratch copy, to recover more from it')
    .option('--timeout <duration>', 'stop waiting for the restore after this long (default: 1d)', parseDuration)
    .option('-y, --yes', 'do not ask first')
    .addOption(outputOption())
    .action(recover);
}
