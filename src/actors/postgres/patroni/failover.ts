import { names } from '../../../api/postgres/names.ts';
import { leaseEnd } from '../../../observe/postgres/heartbeats.ts';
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
    if (lock.leader && leaseEnd(lock) > Date.now()) return retry(`${lock.leader} holds the lock`);
    const { ok, text } = await askPatroni(run, to, 'failover', { candidate: names.pod(to) });
    return ok ? done : retry(`Patroni says: ${text}`, 2000);
  },
};
