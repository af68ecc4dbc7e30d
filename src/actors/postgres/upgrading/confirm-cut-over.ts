import type { UpgradeStatus } from '../../../api/postgres/upgrade-status.ts';
import { runSQL } from '../../../postgres/sql.ts';
import { whoIsBehind } from '../../../postgres/upgrade.ts';
import { type Command, done, retry } from '../../common/actor.ts';
import { updateStatus } from '../../common/write-status.ts';
import type { Actor } from '../actor.ts';

export type ConfirmCutOver = Command<'ConfirmCutOver', { primary: string; upgrade: UpgradeStatus }>;

/** Records that the cut-over begins, once the primary has confirmed that its readers keep up. */
export const ConfirmCutOver: Actor<ConfirmCutOver> = {
  type: 'ConfirmCutOver',
  run: async ({ primary, upgrade }, tools) => {
    const slots = tools.observation.cluster.spec.replication.slots.map(({ name }) => name);
    const behind = await whoIsBehind(tools.run, primary, slots);
    if (behind) return retry(behind);
    // So that the shutdown has little to write.
    await runSQL(tools.run, primary, 'CHECKPOINT');
    await updateStatus({ upgrade }, tools);
    return done;
  },
};
