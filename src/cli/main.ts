#!/usr/bin/env node
import { Command } from 'commander';
import { messageOf } from '../kube/connection.ts';
import { operatorCommand } from './operator.ts';

const program = new Command('howdah')
  .description('Highly available PostgreSQL on Kubernetes')
  .addCommand(operatorCommand());

try {
  await program.parseAsync();
} catch (error) {
  program.error(`howdah: ${messageOf(error)}`);
}
