import { disprove } from '../../../postgres/replication-check.ts';
import { type Actor, done, retry } from '../../common/actor.ts';

/** Deletes the pod. Its StatefulSet makes the next one. An instance that is down already needs no proof. */
export const restartInstance: Actor<'RestartInstance'> = async ({ target, proof }, { kube, run }) => {
  const objection = proof && (await disprove(run, proof));
  if (objection) return retry(objection);
  await kube.remove(target);
  return done;
};
