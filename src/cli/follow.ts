import { setTimeout as sleep } from 'node:timers/promises';
import { type Command, InvalidArgumentError } from 'commander';
import { ApiError } from '../kube/connection.ts';
import { messageOf } from '../lib/message.ts';
import { duration, millisecondsOf, MINUTE } from '../lib/time.ts';
import { plain } from './terminal.ts';

const POLL_MS = 400;

export interface WaitOptions {
  wait: boolean;
  timeout?: number;
}

export function parseDuration(text: string): number {
  const parsed = duration.safeParse(text);
  if (!parsed.success) throw new InvalidArgumentError('It must be a duration such as 90s or 1h30m.');
  return millisecondsOf(parsed.data);
}

export function withWaiting(command: Command): Command {
  return command
    .option('--no-wait', 'return once it has been asked for')
    .option('--timeout <duration>', 'stop waiting after this long, and fail (default: 1h)', parseDuration);
}

export interface Progress {
  step?: string;
  done: boolean;
}

/** Shows each new step on standard error, until it is done. An API server that is away for a while is waited for. */
export async function follow<T>(
  read: () => Promise<T>,
  judge: (value: T) => Progress,
  { timeout = 60 * MINUTE }: WaitOptions,
): Promise<T> {
  const started = Date.now();
  let shown: string | undefined;
  const show = (step?: string): void => {
    if (step && step !== shown)
      console.error(`${`${Math.round((Date.now() - started) / 1000)}s`.padStart(5)}  ${plain(step)}`);
    shown = step ?? shown;
  };
  while (Date.now() - started < timeout) {
    const value = await read().catch((error: unknown) => {
      const mayPass =
        error instanceof ApiError
          ? error.status >= 500 || error.status === 429
          : 'code' in (error as object) || /did not answer/.test(messageOf(error));
      if (!mayPass) throw error;
      show(`Waiting for Kubernetes: ${messageOf(error)}`);
    });
    const progress = value === undefined ? undefined : judge(value);
    if (value !== undefined && progress?.done) return value;
    show(progress?.step);
    await sleep(POLL_MS);
  }
  throw new Error(
    `gave up waiting, though the work goes on. Its last step: ${shown ?? 'none; is the operator running?'}`,
  );
}
