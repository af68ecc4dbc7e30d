import type { Actor } from './actor.ts';
import { runTask } from './run-task.ts';

export const deleteBackups: Actor<'DeleteBackups'> = (command, tools) =>
  runTask(command, tools, () => ({ kind: 'purge' }));
