import type { Command, CommandType } from '../../../actors/postgres/commands.ts';
import type { TaskState } from '../../../api/postgres/contract/tasks.ts';
import { SECOND } from '../../../lib/time.ts';
import type { Observation } from '../../../observe/postgres/observation.ts';
import type { Note } from '../../../observe/postgres/task.ts';
import type { Verdict } from '../../cluster/chart-types.ts';

/** Where a command's finding is noted, and what it must speak of to count. */
export interface Topic {
  key: string;
  of: string;
}

export type Question = { [T in CommandType]: Omit<Command<T>, 'subject'> }[CommandType];

export function noteOn({ notes }: Observation, { key, of }: Topic): Note | undefined {
  const note = notes.get(key);
  return note?.of === of ? note : undefined;
}

function ask({ notes }: Observation, topic: Topic, question: Question, reason: string): Verdict {
  // Each answer makes the next a new command, and not one that keeps being undone.
  return { reason, command: { ...question, subject: `${topic.key} ${notes.get(topic.key)?.at}`, note: topic } };
}

/** Asks at once about a new topic, and again every so often. It says nothing meanwhile: the next look is soon enough. */
export function regularly(
  observation: Observation,
  topic: Topic,
  everyMs: number,
  question: Question,
  reason: string,
): Verdict[] {
  const isDue = (noteOn(observation, topic)?.at ?? 0) + everyMs <= observation.now;
  return isDue ? [ask(observation, topic, question, reason)] : [];
}

/** Follows a task, less often the longer it has run, and says what it says. */
export function follow(
  observation: Observation,
  topic: Topic,
  question: Question,
  what: string,
  atOnce = false,
): Verdict {
  const note = noteOn(observation, topic);
  const reason = note?.task?.message ? `${what}: ${note.task.message}` : what;
  const until = note && !atOnce ? note.at + Math.min(SECOND + (note.at - note.since) / 20, 10 * SECOND) : 0;
  return until > observation.now ? { reason, until } : ask(observation, topic, question, reason);
}

export function taskOn(observation: Observation, topic: Topic): TaskState {
  return noteOn(observation, topic)?.task ?? { phase: 'absent', message: '' };
}
