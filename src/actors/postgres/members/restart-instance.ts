import type { Reference } from '../../../api/common/objects.ts';
import { checkReplication, type ReplicationCheck } from '../../../postgres/replication-check.ts';
import { type Command, done, retry } from '../../common/actor.ts';
import type { Actor } from '../actor.ts';

export type RestartInstance = Command<
  'RestartInstance',
  { instance: string; target: Reference; check?: ReplicationCheck }
>;

/** Deletes the pod. Its StatefulSet makes the next one. An instance that is down already needs no check. */
export const RestartInstance: Actor<RestartInstance> = {
  type: 'RestartInstance',
  run: async ({ target, check }, { kube, run }) => {
    const refusal = check && (await checkReplication(run, check));
    if (refusal) return retry(refusal);
    await kube.remove(target);
    return done;
  },
};
