import { MAX_SETTINGS_BYTES_OF_FIRST_IMAGE } from '../../../api/postgres/parameters.ts';
import { canonical } from '../../../lib/digest.ts';
import { type Command, done } from '../../common/actor.ts';
import type { Actor } from '../actor.ts';
import { storeReference } from './store-reference.ts';

export type ConfigurePatroni = Command<'ConfigurePatroni', { config: Record<string, unknown> }>;

export const ConfigurePatroni: Actor<ConfigurePatroni> = {
  type: 'ConfigurePatroni',
  run: async ({ config }, { observation, kube }) => {
    const { cluster, instances } = observation;
    // See mends/large_config.py in the image. A member on the first image would be left with no settings at all.
    const isLarge =
      !cluster.spec.hosts &&
      Buffer.byteLength(canonical(config)) > MAX_SETTINGS_BYTES_OF_FIRST_IMAGE &&
      instances.every(({ pod }) => !pod?.member || pod.member.writeCheck);
    await kube.patch(storeReference(observation, 'config'), {
      metadata: { annotations: { config: canonical(isLarge ? { ...config, postgresql: undefined } : config) } },
      data: { config: isLarge ? canonical(config) : null },
    });
    return done;
  },
};
