import { addressOf } from '../../../api/common/objects.ts';
import { names } from '../../../api/postgres/names.ts';
import { lostRecordConfigMap } from '../../../builders/postgres/store.ts';
import { type Command, done, retry } from '../../common/actor.ts';
import { recoverLabel } from '../../common/read-own.ts';
import type { Actor } from '../actor.ts';

export type RecreateRecord = Command<'RecreateRecord', { key: 'leader' | 'sync'; holder?: string }>;

/** Makes a deleted ConfigMap of Patroni's again, in one write with the record that bars every replica. */
export const RecreateRecord: Actor<RecreateRecord> = {
  type: 'RecreateRecord',
  run: async ({ key, holder }, tools) => {
    const { cluster, now } = tools.observation;
    const manifest = lostRecordConfigMap(cluster, key, now);
    const lockAddress = { ...addressOf(manifest), name: names.store(cluster.name, 'leader') };
    for (const address of [addressOf(manifest), lockAddress])
      if (await recoverLabel(address, tools)) return retry(`${address.name} is still there`, 200);
    const lock = await tools.kube.get(lockAddress);
    if (lock && (!holder || lock.metadata.annotations?.leader !== names.pod(holder)))
      return retry('the lock has moved', 200);
    await tools.kube.create(manifest);
    return done;
  },
};
