import type { Reference } from '../../../api/common/objects.ts';
import { disprove, type Proof } from '../../../postgres/replication-check.ts';
import { type Command, done, retry } from '../../common/actor.ts';
import type { Actor } from '../actor.ts';

export type RemoveVolume = Command<'RemoveVolume', { instance: string; target: Reference; proof: Proof }>;

/** Deletes a copy of the data, once the primary has confirmed the copies that stay. */
export const RemoveVolume: Actor<RemoveVolume> = {
  type: 'RemoveVolume',
  run: async ({ target, proof }, { kube, run }) => {
    const objection = await disprove(run, proof);
    if (objection) return retry(objection);
    await kube.remove(target);
    return done;
  },
};
