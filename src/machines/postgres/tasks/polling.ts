import type { Command } from '../../../actors/common/actor.ts';
import type { TaskState } from '../../../api/postgres/contract/tasks.ts';
import { SECOND } from '../../../lib/time.ts';
import type { Observation } from '../../../observe/postgres/observation.ts';
import type { Note } from '../../../observe/postgres/task.ts';
import type { Verdict } from '../../cluster/types.ts';

/** Where a command's finding is noted, and what it must speak of to count. */
export interface Topic {
  key: string;
  of: string;
}

/** A command without its subject, which is made from its topic. */
type Question = Pick<Command, 'type'>;
type Asking<Q extends Question> = Verdict<Q & { subject: string }>;

export function noteOn({ notes }: Observation, { key, of }: Topic): Note | undefined {
  const note = notes.get(key);
  return note?.of === of ? note : undefined;
}

function ask<Q extends Question>({ notes }: Observation, topic: Topic, question: Q, reason: string): Asking<Q> {
  // Each answer makes the next a new command, and not one that keeps being undone.
  return { reason, command: { ...question, subject: `${topic.key} ${notes.get(topic.key)?.at}`, note: topic } };
}

/** Asks at once about a new topic, and again every so often. It says nothing meanwhile: the next look is soon enough. */
export function regularly<const Q extends Question>(
  observation: Observation,
  topic: Topic,
  everyMs: number,
  question: Q,
  reason: string,
): Asking<Q>[] {
  const isDue = (noteOn(observation, topic)?.at ?? 0) + everyMs <= observation.now;
  return isDue ? [ask(observation, topic, question, reason)] : [];
}

/** Follows a task, less often the longer it has run, and says what it says. */
export function follow<const Q extends Question>(
  observation: Observation,
  topic: Topic,
  question: Q,
  what: string,
  atOnce = false,
): Asking<Q> {
  const note = noteOn(observation, topic);
  const reason = note?.task?.message ? `${what}: ${note.task.message}` : what;
  const until = note && !atOnce ? note.at + Math.min(SECOND + (note.at - note.since) / 20, 10 * SECOND) : 0;
  return until > observation.now ? { reason, until } : ask(observation, topic, question, reason);
}

export function taskOn(observation: Observation, topic: Topic): TaskState {
  return noteOn(observation, topic)?.task ?? { phase: 'absent', message: '' };
}
