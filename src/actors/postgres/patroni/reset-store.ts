import { PATRONI_ANNOTATIONS } from '../../../api/common/fields.ts';
import { STORE_KEYS } from '../../../api/postgres/names.ts';
import type { Command } from '../../common/actor.ts';
import type { Actor } from '../actor.ts';
import { SetGate } from './set-gate.ts';
import { storeReference } from './store-reference.ts';

export const FORGOTTEN = Object.fromEntries(
  PATRONI_ANNOTATIONS.filter((key) => key !== 'config').map((key) => [key, null]),
);

export type ResetStore = Command<'ResetStore', { first: string }>;

/** Has Patroni forget who led, and how far, in data that is being replaced. No member may be running. */
export const ResetStore: Actor<ResetStore> = {
  type: 'ResetStore',
  run: async ({ first, subject }, tools) => {
    // The config goes last, since the rules tell by it that this is done.
    for (const key of STORE_KEYS.toReversed())
      await tools.kube.patch(storeReference(tools.observation, key), { metadata: { annotations: FORGOTTEN } });
    return SetGate.run({ type: 'SetGate', subject, gate: { first } }, tools);
  },
};
