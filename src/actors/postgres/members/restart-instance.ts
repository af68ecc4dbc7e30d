import type { Reference } from '../../../api/common/objects.ts';
import { disprove, type Proof } from '../../../postgres/replication-check.ts';
import { type Command, done, retry } from '../../common/actor.ts';
import type { Actor } from '../actor.ts';

export type RestartInstance = Command<'RestartInstance', { instance: string; target: Reference; proof?: Proof }>;

/** Deletes the pod. Its StatefulSet makes the next one. An instance that is down already needs no proof. */
export const RestartInstance: Actor<RestartInstance> = {
  type: 'RestartInstance',
  run: async ({ target, proof }, { kube, run }) => {
    const objection = proof && (await disprove(run, proof));
    if (objection) return retry(objection);
    await kube.remove(target);
    return done;
  },
};
