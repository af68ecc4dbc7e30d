import { addressOf } from '../../../api/common/objects.ts';
import { disprove } from '../../../postgres/replication-check.ts';
import { type Actor, retry } from '../../common/actor.ts';
import { ensureResource } from '../../common/ensure-resource.ts';
import { recoverLabel } from '../../common/read-own.ts';

/** Makes the instance's next volume, which is all the record that a rebuild needs. */
export const startRebuild: Actor<'StartRebuild'> = async ({ manifest, missing, proof, subject }, tools) => {
  // The cache cannot tell a claim that is gone from one that has lost its label.
  if (missing && (await recoverLabel({ ...addressOf(manifest), name: missing }, tools)))
    return retry(`${missing} is still there`);
  const objection = await disprove(tools.run, proof);
  if (objection) return retry(objection);
  return ensureResource({ type: 'EnsureResource', subject, manifest }, tools);
};
