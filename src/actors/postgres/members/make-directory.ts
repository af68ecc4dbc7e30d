import { type Command, done } from '../../common/actor.ts';
import type { Actor } from '../actor.ts';

export type MakeDirectory = Command<'MakeDirectory', { instance: string; path: string }>;

export const MakeDirectory: Actor<MakeDirectory> = {
  type: 'MakeDirectory',
  run: async ({ instance, path }, { run }) => {
    await run(instance, ['mkdir', '--parents', '--mode=700', '--', path]);
    return done;
  },
};
