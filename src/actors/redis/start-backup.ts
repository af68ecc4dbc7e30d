import type { Manifest, Reference } from '../../api/common/objects.ts';
import { type Command, done, Refusal } from '../common/actor.ts';
import { requireClaim } from '../common/require-claim.ts';
import { failOperation } from '../common/write-run.ts';
import type { RedisActor } from './actor.ts';

export type StartBackup = Command<'StartBackup', { manifest: Manifest; backup: Reference; claim: string }>;

/** For a repository on a volume. A pod whose claim is missing would hold up every later backup. */
export const StartBackup: RedisActor<StartBackup> = {
  type: 'StartBackup',
  run: async ({ manifest, backup, claim }, tools) => {
    try {
      await requireClaim(claim, tools);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      return failOperation(backup, `Refused: ${error.message}`, tools);
    }
    await tools.kube.apply(manifest);
    return done;
  },
};
