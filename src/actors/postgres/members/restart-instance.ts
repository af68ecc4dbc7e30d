import type { Reference } from '../../../api/common/objects.ts';
import { isRecovering } from '../../../postgres/probe.ts';
import { checkReplication, type ReplicationCheck } from '../../../postgres/replication-check.ts';
import { type Command, done, retry } from '../../common/actor.ts';
import type { Actor, Tools } from '../actor.ts';

/** The pod itself is asked, since an operator that has just started has no probe of it. A clone only starts again. */
async function isRecoveringNow(instance: string, { observation, run }: Tools): Promise<boolean> {
  const pod = observation.instances.find(({ name }) => name === instance)?.pod;
  if (!pod?.reachable || !pod.member || pod.member.role === 'uninitialized' || pod.member.state === 'running')
    return false;
  return isRecovering(run, instance);
}

export type RestartInstance = Command<
  'RestartInstance',
  { instance: string; target: Reference; check?: ReplicationCheck }
>;

/** Deletes the pod. Its StatefulSet makes the next one. An instance that is down already needs no check. */
export const RestartInstance: Actor<RestartInstance> = {
  type: 'RestartInstance',
  run: async ({ instance, target, check }, tools) => {
    const { kube, run } = tools;
    if (await isRecoveringNow(instance, tools)) return retry(`${instance} is in a rewind or a crash recovery`);
    const refusal = check && (await checkReplication(run, check));
    if (refusal) return retry(refusal);
    await kube.remove(target);
    return done;
  },
};
