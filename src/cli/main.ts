#!/usr/bin/env node
import { Command } from 'commander';
import { VERSION } from '../api/operator/names.ts';
import { messageOf } from '../lib/message.ts';
import { activityCommand } from './activity/command.ts';
import { backupCommands } from './backups.ts';
import { convertCommand } from './convert/command.ts';
import { graphCommand } from './graph.ts';
import { importCommand } from './import/command.ts';
import { cutoverCommand } from './import/cutover.ts';
import { logsCommand } from './logs/command.ts';
import { operationCommands } from './operations.ts';
import { operatorCommand } from './operator.ts';
import { pauseCommands } from './pause.ts';
import { planCommand } from './plan.ts';
import { promptCommands } from './prompts.ts';
import { recoverCommand } from './recover/command.ts';
import { reportCommand } from './report/command.ts';
import { restoreCommands } from './restore.ts';
import { statusCommand } from './status.ts';
import { plain } from './terminal.ts';
import { uiCommand } from './ui.ts';
import { upgradeCommand } from './upgrade.ts';
import { validateCommand } from './validate.ts';

const commands = [
  statusCommand(),
  activityCommand(),
  logsCommand(),
  planCommand(),
  validateCommand(),
  convertCommand(),
  ...operationCommands(),
  ...backupCommands(),
  ...restoreCommands(),
  recoverCommand(),
  upgradeCommand(),
  importCommand(),
  cutoverCommand(),
  ...pauseCommands(),
  ...promptCommands(),
  reportCommand(),
  uiCommand(),
  graphCommand(),
  operatorCommand(),
];

/** kubectl also takes its flags before the command, as in `howdah -n shop status`. */
function commandFirst(args: string[]): string[] {
  const takesValue = (arg = ''): boolean =>
    ['-n', '--namespace', '--context', '--kubeconfig', '-o', '--output'].includes(arg);
  const at = args.findIndex((arg, index) => !arg.startsWith('-') && !takesValue(args[index - 1]));
  const words = args[at] === 'import' ? 2 : 1;
  return at > 0 ? [...args.slice(at, at + words), ...args.toSpliced(at, words)] : args;
}

const program = new Command('howdah')
  .description('Highly available PostgreSQL and Redis on Kubernetes')
  .version(VERSION, '--version');
for (const command of commands) program.addCommand(command);

// As when its output is piped to head.
process.stdout.on('error', () => process.exit(1));

try {
  await program.parseAsync(commandFirst(process.argv.slice(2)), { from: 'user' });
} catch (error) {
  program.error(`howdah: ${plain(messageOf(error))}`);
}
