import type { Command } from 'commander';
import { chosenInstance } from '../instances.ts';
import { type KubeOptions, kubeCommand, outputOption, Session } from '../session.ts';
import { postgresClusterOf, withRuntime } from '../with-runtime.ts';
import { describeActivity } from './describe.ts';
import { gatherActivity } from './gather.ts';

async function showActivity(name: string, options: KubeOptions & { instance?: string }): Promise<void> {
  const session = new Session(options);
  const resource = await session.cluster(name);
  const [cluster, instance] = [postgresClusterOf(resource), chosenInstance(resource, options.instance)];
  const report = await withRuntime(session, resource, (runtime) =>
    gatherActivity(session.connection, runtime, cluster, instance),
  );
  session.print(report, describeActivity(cluster, report, session.flags));
  if (!report.sessions) process.exitCode = 1;
}

export function activityCommand(): Command {
  return kubeCommand(
    'activity',
    'say why a cluster is slow: locks, long transactions, connections, disks and statements',
  )
    .argument('<cluster>')
    .option('--instance <name>', 'ask this instance, and not the primary')
    .addOption(outputOption())
    .action(showActivity);
}
