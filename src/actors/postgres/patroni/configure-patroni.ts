import { canonical } from '../../../lib/digest.ts';
import { type Command, done } from '../../common/actor.ts';
import type { Actor } from '../actor.ts';
import { storeReference } from './store-reference.ts';

export type ConfigurePatroni = Command<'ConfigurePatroni', { config: Record<string, unknown> }>;

export const ConfigurePatroni: Actor<ConfigurePatroni> = {
  type: 'ConfigurePatroni',
  run: async ({ config }, { observation, kube }) => {
    await kube.patch(storeReference(observation, 'config'), {
      metadata: { annotations: { config: canonical(config) } },
    });
    return done;
  },
};
