import type { Command } from 'commander';
import type { Operation } from '../api/postgres/operation.ts';
import { engineFor } from '../engines/engines.ts';
import { type WaitOptions, withWaiting } from './follow.ts';
import { instanceFor } from './instances.ts';
import { request } from './request.ts';
import { type KubeOptions, kubeCommand, outputOption, Session } from './session.ts';
import { confirm } from './terminal.ts';

type Options = KubeOptions & WaitOptions & { yes?: boolean };
type Type = Operation['spec']['type'];

const WARNINGS: Partial<Record<Type, (instance?: string) => string>> = {
  Rebuild: (instance) =>
    `This replaces the data of ${instance} with a copy of the primary's. Whatever only ${instance} has is lost.`,
  Failover: (instance) =>
    `This makes ${instance} the primary. Commits that it never received are lost, even acknowledged ones.`,
};

async function operate(type: Type, named: string, member: string | undefined, options: Options): Promise<void> {
  const session = new Session(options);
  // Read before asking, so that the answer holds for this data and no later one.
  const resource = await (type === 'Failover'
    ? session.cluster(named)
    : type === 'Rebuild'
      ? session.onlyCluster(named)
      : session.anyCluster(named));
  const { kind, status, metadata } = resource;
  const [cluster, instance] = [metadata.name, member && instanceFor(resource, member)];
  const warning = WARNINGS[type]?.(instance);
  if (warning) await confirm(warning, cluster, options.yes);
  if (type === 'Failover' && !status?.dataID)
    throw new Error(`${cluster} has never had a primary, so there is nothing to fail over`);

  const spec = { cluster, type, instance, dataID: status?.dataID, acceptDataLoss: type === 'Failover' || undefined };
  await request(session, engineFor(kind).names.runKinds[0], spec, options);
}

function operationCommand(type: Type, instance: string, description: string): Command {
  const command = withWaiting(kubeCommand(type.toLowerCase(), description)).addOption(outputOption());
  if (WARNINGS[type]) command.option('-y, --yes', 'do not ask first');
  return command
    .argument('<cluster>')
    .argument(instance)
    .action((cluster: string, named: string | undefined, options: Options) => operate(type, cluster, named, options));
}

export function operationCommands(): Command[] {
  return [
    operationCommand('Switchover', '[instance]', 'make an instance, or the best standby, the primary'),
    operationCommand('Restart', '[instance]', 'restart an instance, or all of them in turn'),
    operationCommand('Rebuild', '<instance>', 'clone a replica from the primary onto a new volume'),
    operationCommand(
      'Failover',
      '<instance>',
      'promote a replica when there is no primary, accepting the loss of commits',
    ),
  ];
}
