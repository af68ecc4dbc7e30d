import { disprove } from '../../../postgres/replication-check.ts';
import { type Actor, done, retry } from '../../common/actor.ts';

/** Deletes a copy of the data, once the primary has confirmed the copies that stay. */
export const removeVolume: Actor<'RemoveVolume'> = async ({ target, proof }, { kube, run }) => {
  const objection = await disprove(run, proof);
  if (objection) return retry(objection);
  await kube.remove(target);
  return done;
};
