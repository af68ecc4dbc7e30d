import type { Executor } from '../api/executor.ts';

export interface Answer {
  ok: boolean;
  text: string;
}

/** Asks an instance's own Patroni, which answers once it has done it. */
export async function askPatroni(
  run: Executor,
  instance: string,
  action: 'switchover' | 'failover' | 'restart' | 'reload',
  body: object,
): Promise<Answer> {
  return JSON.parse(await run(instance, ['howdah-patroni', action], JSON.stringify(body))) as Answer;
}
