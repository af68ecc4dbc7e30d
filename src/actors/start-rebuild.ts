import { addressOf } from '../api/objects.ts';
import { disprove } from '../postgres/proof.ts';
import { type Actor, retry } from './actor.ts';
import { ensureResource } from './ensure-resource.ts';
import { recoverLabel } from './read-own.ts';

/** Makes the instance's next volume, which is all the record that a rebuild needs. */
export const startRebuild: Actor<'StartRebuild'> = async ({ manifest, missing, proof, subject }, tools) => {
  // The cache cannot tell a claim that is gone from one that has lost its label.
  if (missing && (await recoverLabel({ ...addressOf(manifest), name: missing }, tools)))
    return retry(`${missing} is still there`);
  const objection = await disprove(tools.run, proof);
  if (objection) return retry(objection);
  return ensureResource({ type: 'EnsureResource', subject, manifest }, tools);
};
