import { type Command, InvalidArgumentError, Option } from 'commander';
import { addressOf } from '../api/common/objects.ts';
import type { ClusterResource } from '../api/postgres/cluster.ts';
import { majorVersion } from '../api/postgres/major-version.ts';
import { objectPath } from '../kube/connection.ts';
import { follow, type WaitOptions, withWaiting } from './follow.ts';
import { request } from './request.ts';
import { kubeCommand, type KubeOptions, outputOption, Session } from './session.ts';
import { confirm } from './terminal.ts';

type Options = KubeOptions &
  WaitOptions & { to?: number } & Partial<
    Record<'image' | 'query' | 'database', string> & Record<'rehearse' | 'revert' | 'yes', boolean>
  >;

const isUpgraded = ({ status }: ClusterResource, version: number): boolean =>
  status?.version === version && !status.upgrade;

/** It has been refused or blocked, has failed, or waits for a window or a pause. */
function isAtRest({ status, metadata }: ClusterResource): boolean {
  const holds = (type: string, reason = /^/): boolean =>
    !!status?.conditions?.some(
      (each) =>
        each.type === type &&
        each.status === 'True' &&
        each.observedGeneration === metadata.generation &&
        reason.test(each.reason),
    );
  return (
    holds('Stalled', /^Upgrade/) ||
    (status?.upgrade?.stage === 'waiting' && holds('PendingMaintenance')) ||
    !!status?.pause
  );
}

async function raiseVersion(
  session: Session,
  cluster: ClusterResource,
  version: number,
  options: Options,
): Promise<void> {
  const { name } = cluster.metadata;
  const patched = await session.connection.json<ClusterResource>({
    method: 'PATCH',
    path: objectPath(addressOf(cluster)),
    contentType: 'application/merge-patch+json',
    body: { spec: { version, image: options.image } },
  });
  if (!options.wait) return session.print(patched, `Asked ${name} to upgrade to PostgreSQL ${version}`);
  const ended = await follow(
    () => session.cluster(name),
    (found) => ({ step: found.status?.step, done: isUpgraded(found, version) || isAtRest(found) }),
    options,
  );
  const { step = '', beforeUpgrade, conditions } = ended.status ?? {};
  if (isUpgraded(ended, version))
    return session.print(ended, [`${name} is on PostgreSQL ${version}`, ...(beforeUpgrade?.warnings ?? [])].join('\n'));
  session.print(ended, step);
  if (conditions?.some(({ type, status }) => type === 'Stalled' && status === 'True')) process.exitCode = 1;
}

async function upgrade(name: string, options: Options): Promise<void> {
  const { to: version, image, query, database } = options;
  if (!version && !options.revert) throw new Error('give --to, or --revert');
  if ((query ?? database) && !options.rehearse) throw new Error('--query and --database need --rehearse');
  const session = new Session(options);
  // Read before asking, so that the answer holds for this data and no later one.
  const cluster = await session.cluster(name);
  if (version && !options.rehearse) return raiseVersion(session, cluster, version, options);
  if (version)
    return request(
      session,
      'PostgresOperation',
      { cluster: name, type: 'Drill', version, image, query, database },
      options,
    );
  const { dataID, beforeUpgrade } = cluster.status ?? {};
  if (!beforeUpgrade) throw new Error(`${name} has no volumes from before an upgrade`);
  const loss = `Everything that was committed since ${beforeUpgrade.upgradedAt} is lost.`;
  await confirm(`This puts ${name} back on PostgreSQL ${beforeUpgrade.version}. ${loss}`, name, options.yes);
  await request(
    session,
    'PostgresOperation',
    { cluster: name, type: 'RevertUpgrade', dataID, acceptDataLoss: true },
    options,
  );
}

function parseVersion(text: string): number {
  const { data } = majorVersion.safeParse(Number(text));
  if (!data) throw new InvalidArgumentError('It must be a major version from 15 to 18.');
  return data;
}

export function upgradeCommand(): Command {
  return withWaiting(kubeCommand('upgrade', 'move a cluster to a later major version of PostgreSQL'))
    .argument('<cluster>')
    .option('--to <version>', 'the major version', parseVersion)
    .option('--image <name>', "an image that has it (default: the operator's)")
    .option('--rehearse', 'upgrade a scratch copy, and say how long writes would stop')
    .option('--query <sql>', 'in a rehearsal: must succeed, and not answer false or null')
    .option('--database <name>', 'where the query runs (default: app)')
    .addOption(
      new Option('--revert', 'go back to the volumes from before the upgrade').conflicts(['to', 'image', 'rehearse']),
    )
    .option('-y, --yes', 'do not ask before a revert')
    .addOption(outputOption())
    .action(upgrade);
}
