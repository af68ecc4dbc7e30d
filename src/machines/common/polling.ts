import type { Command } from '../../actors/common/actor.ts';
import { SECOND } from '../../lib/time.ts';
import { type CommonObservation, hasCome } from '../../observe/common/observation.ts';
import type { CommonPollResult } from '../../observe/common/poll-result.ts';
import type { Decision } from '../cluster/types.ts';

// What no watch tells is polled: a command runs again and again, and its last result is part of the observation.

/** Where a command's result is kept. One of another `version` is of no use, as the command's inputs have changed. */
export interface Poll {
  key: string;
  version: string;
}

/** A command without its subject, which is made from its poll. */
export type PolledCommand = Pick<Command, 'type'>;

export type Polling<C extends PolledCommand> = Decision<C & { subject: string }>;

export function lastResultOf<Result extends CommonPollResult>(
  { pollResults }: { pollResults: ReadonlyMap<string, Result> },
  { key, version }: Poll,
): Result | undefined {
  const result = pollResults.get(key);
  return result?.version === version ? result : undefined;
}

function pollNow<C extends PolledCommand>(
  { pollResults }: CommonObservation,
  poll: Poll,
  command: C,
  reason: string,
): Polling<C> {
  // Each result makes the next a new command, and not one that keeps being undone.
  return { reason, command: { ...command, subject: `${poll.key} ${pollResults.get(poll.key)?.at}`, poll } };
}

/** Polls at once for a new version, and again every so often. It says nothing meanwhile. */
export function pollEvery<const C extends PolledCommand>(
  observation: CommonObservation,
  poll: Poll,
  everyMs: number,
  command: C,
  reason: string,
): Polling<C>[] {
  const last = lastResultOf(observation, poll);
  const isDue = !last || hasCome(observation, last.at + everyMs);
  return isDue ? [pollNow(observation, poll, command, reason)] : [];
}

/** Polls a task, less often the longer it has run, and says what it says. */
export function pollTask<const C extends PolledCommand>(
  observation: CommonObservation,
  poll: Poll,
  command: C,
  what: string,
  atOnce = false,
): Polling<C> {
  const last = lastResultOf(observation, poll);
  const reason = last?.task?.message ? `${what}: ${last.task.message}` : what;
  const waitedMs = (last?.task?.waitedSeconds ?? 0) * SECOND;
  const until = last && !atOnce ? last.at - waitedMs + Math.min(SECOND + (last.at - last.since) / 20, 10 * SECOND) : 0;
  // Until the task has answered, the wait is for its pod or its credentials.
  const isLengthy = !!last?.task;
  return { ...(until > observation.now ? { reason, until } : pollNow(observation, poll, command, reason)), isLengthy };
}
