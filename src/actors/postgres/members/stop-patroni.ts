import { type Command, done } from '../../common/actor.ts';
import type { Actor } from '../actor.ts';

export type StopPatroni = Command<'StopPatroni', { instance: string }>;

/** PostgreSQL shuts down cleanly, and the container starts again in the same pod, where the gate then holds it. */
export const StopPatroni: Actor<StopPatroni> = {
  type: 'StopPatroni',
  run: ({ instance }, { run }) => run(instance, ['howdah-stop']).then(() => done),
};
