import { PATRONI_ANNOTATIONS } from '../../../api/common/fields.ts';
import { STORE_KEYS } from '../../../api/postgres/names.ts';
import { type Actor, storeReference } from '../../common/actor.ts';
import { setGate } from './set-gate.ts';

const FORGOTTEN = Object.fromEntries(PATRONI_ANNOTATIONS.filter((key) => key !== 'config').map((key) => [key, null]));

/** Has Patroni forget who led, and how far, in data that is being replaced. No member may be running. */
export const resetStore: Actor<'ResetStore'> = async ({ first, subject }, tools) => {
  // The config goes last, since the rules tell by it that this is done.
  for (const key of STORE_KEYS.toReversed())
    await tools.kube.patch(storeReference(tools.observation, key), { metadata: { annotations: FORGOTTEN } });
  return setGate({ type: 'SetGate', subject, gate: { first } }, tools);
};
