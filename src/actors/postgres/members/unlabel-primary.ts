import { labels } from '../../../api/common/names.ts';
import type { Reference } from '../../../api/common/objects.ts';
import { names } from '../../../api/postgres/names.ts';
import { type Command, done, retry } from '../../common/actor.ts';
import type { Actor } from '../actor.ts';
import { storeReference } from '../patroni/store-reference.ts';

export type UnlabelPrimary = Command<'UnlabelPrimary', { instance: string; target: Reference }>;

/** Takes a former primary out of the Services. The cache may be behind, so the lock is read once more. */
export const UnlabelPrimary: Actor<UnlabelPrimary> = {
  type: 'UnlabelPrimary',
  run: async ({ instance, target }, { observation, kube }) => {
    const leader = (await kube.get(storeReference(observation, 'leader')))?.metadata.annotations?.leader;
    if (!leader || leader === names.pod(instance)) return retry(`${instance} may still be the primary`);
    await kube.patch(target, { metadata: { labels: { [labels.role]: null } } });
    return done;
  },
};
