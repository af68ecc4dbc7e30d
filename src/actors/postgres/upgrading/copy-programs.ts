import { annotations } from '../../../api/common/names.ts';
import type { Reference } from '../../../api/common/objects.ts';
import { copyPrograms } from '../../../postgres/upgrade.ts';
import { type Command, done } from '../../common/actor.ts';
import type { Actor } from '../actor.ts';

export type CopyPrograms = Command<'CopyPrograms', { instance: string; claim: Reference }>;

/** An image holds one major version, and pg_upgrade needs two. So the old image leaves its programs on the new volume. */
export const CopyPrograms: Actor<CopyPrograms> = {
  type: 'CopyPrograms',
  run: async ({ instance, claim }, { run, kube }) => {
    await copyPrograms(run, instance);
    await kube.patch(claim, { metadata: { annotations: { [annotations.programsCopied]: 'true' } } });
    return done;
  },
};
