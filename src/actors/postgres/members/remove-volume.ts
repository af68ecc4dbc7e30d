import type { Reference } from '../../../api/common/objects.ts';
import { checkReplication, type ReplicationCheck } from '../../../postgres/replication-check.ts';
import { type Command, done, retry } from '../../common/actor.ts';
import type { Actor } from '../actor.ts';

export type RemoveVolume = Command<'RemoveVolume', { instance: string; target: Reference; check: ReplicationCheck }>;

/** Deletes a copy of the data, once the primary has confirmed the copies that stay. */
export const RemoveVolume: Actor<RemoveVolume> = {
  type: 'RemoveVolume',
  run: async ({ target, check }, { kube, run }) => {
    const refusal = await checkReplication(run, check);
    if (refusal) return retry(refusal);
    await kube.remove(target);
    return done;
  },
};
