import { type PatroniAnswer, type PatroniRequest, patroniAnswer } from '../api/postgres/contract/commands.ts';
import type { Executor } from '../lib/executor.ts';

/** Asks an instance's own Patroni, which answers once it has done it. */
export async function askPatroni(
  run: Executor,
  instance: string,
  action: 'switchover' | 'failover' | 'restart' | 'reload',
  body: PatroniRequest,
): Promise<PatroniAnswer> {
  return patroniAnswer.parse(JSON.parse(await run(instance, ['howdah-patroni', action], JSON.stringify(body))));
}
