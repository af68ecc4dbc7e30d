import { addressOf, type Manifest } from '../../../api/common/objects.ts';
import { checkReplication, type ReplicationCheck } from '../../../postgres/replication-check.ts';
import { type Command, retry } from '../../common/actor.ts';
import { EnsureResource } from '../../common/ensure-resource.ts';
import { recoverLabel } from '../../common/read-own.ts';
import type { Actor } from '../actor.ts';

export type StartRebuild = Command<
  'StartRebuild',
  { instance: string; manifest: Manifest; missing?: string; check: ReplicationCheck }
>;

/** Makes the instance's next volume, which is all the record that a rebuild needs. */
export const StartRebuild: Actor<StartRebuild> = {
  type: 'StartRebuild',
  run: async ({ manifest, missing, check, subject }, tools) => {
    // The cache cannot tell a claim that is gone from one that has lost its label.
    if (missing && (await recoverLabel({ ...addressOf(manifest), name: missing }, tools)))
      return retry(`${missing} is still there`);
    const refusal = await checkReplication(tools.run, check);
    if (refusal) return retry(refusal);
    return EnsureResource.run({ type: 'EnsureResource', subject, manifest }, tools);
  },
};
