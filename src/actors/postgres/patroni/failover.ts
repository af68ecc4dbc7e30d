import { names } from '../../../api/postgres/names.ts';
import { storedIn } from '../../../observe/postgres/store.ts';
import { askPatroni } from '../../../postgres/patroni.ts';
import { type Command, done, retry } from '../../common/actor.ts';
import type { Actor } from '../actor.ts';
import { storeReference } from './store-reference.ts';

export type Failover = Command<'Failover', { to: string }>;

/** Patroni would also demote a primary for this, so the lock is read once more. */
export const Failover: Actor<Failover> = {
  type: 'Failover',
  run: async ({ to }, { observation, kube, run }) => {
    const lock = (await kube.get(storeReference(observation, 'leader')))?.metadata.annotations ?? {};
    const seen = storedIn(observation.cluster.name, observation.children, 'leader');
    const isHeld = lock.renewTime !== seen.renewTime || observation.store.leaseExpires > Date.now();
    if (lock.leader && isHeld) return retry(`${lock.leader} holds the lock`);
    const { ok, text } = await askPatroni(run, to, 'failover', { candidate: names.pod(to) });
    return ok ? done : retry(`Patroni says: ${text}`, 2000);
  },
};
