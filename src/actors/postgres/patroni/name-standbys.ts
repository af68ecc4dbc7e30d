import { names } from '../../../api/postgres/names.ts';
import { type Command, done } from '../../common/actor.ts';
import type { Actor } from '../actor.ts';
import { storeReference } from './store-reference.ts';

export type NameStandbys = Command<'NameStandbys', { leader: string; standbys: string[] }>;

/** Tells Patroni which replicas have every commit of a primary that is down. It then elects as usual. */
export const NameStandbys: Actor<NameStandbys> = {
  type: 'NameStandbys',
  run: async ({ leader, standbys }, { observation, kube }) => {
    const record = { leader: names.pod(leader), sync_standby: standbys.map(names.pod).join(',') };
    await kube.patch(storeReference(observation, 'sync'), { metadata: { annotations: record } });
    return done;
  },
};
