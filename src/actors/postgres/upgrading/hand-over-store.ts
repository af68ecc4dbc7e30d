import { annotations } from '../../../api/common/names.ts';
import { names, type StoreKey } from '../../../api/postgres/names.ts';
import type { LastStop } from '../../../api/postgres/upgrade-status.ts';
import { parseLSN } from '../../../observe/postgres/lsn.ts';
import { type Command, done } from '../../common/actor.ts';
import type { Actor, Tools } from '../actor.ts';
import { FORGOTTEN } from '../patroni/reset-store.ts';
import { storeReference } from '../patroni/store-reference.ts';

export type HandOverStore = Command<'HandOverStore', { systemID: string; first: string; records?: LastStop }>;

export async function handOverStore(
  { systemID, first, records }: Omit<HandOverStore, 'type' | 'subject'>,
  { observation, kube }: Tools,
): Promise<void> {
  const write = (key: StoreKey, marks: object): Promise<unknown> =>
    kube.patch(storeReference(observation, key), { metadata: { annotations: marks } });
  const gate = JSON.stringify({ first: names.pod(first) });
  const config = { initialize: systemID, history: null, [annotations.gate]: gate };
  // The members that run must be barred before their records go, and old ones admitted only once theirs are back.
  if (!records) await write('config', config);
  for (const key of ['failover', 'sync', 'leader'] as const) await write(key, FORGOTTEN);
  if (!records) return;
  await write('sync', { leader: names.pod(first), sync_standby: records.standbys.map(names.pod).join(',') || null });
  await write('leader', { optime: String(parseLSN(records.lastRecord)) });
  await write('config', config);
}

/** Gives Patroni's store to other data. A member whose system identifier is not the store's neither starts nor leads. */
export const HandOverStore: Actor<HandOverStore> = {
  type: 'HandOverStore',
  run: (command, tools) => handOverStore(command, tools).then(() => done),
};
