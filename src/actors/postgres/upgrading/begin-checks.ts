import type { UpgradeStatus } from '../../../api/postgres/upgrade-status.ts';
import { digest } from '../../../lib/digest.ts';
import { upgradeWarnings } from '../../../postgres/upgrade-warnings.ts';
import { type Command, done } from '../../common/actor.ts';
import { updateStatus } from '../../common/write-status.ts';
import type { Actor } from '../actor.ts';

export type BeginChecks = Command<'BeginChecks', { primary: string; upgrade: UpgradeStatus }>;

/** Records a round of checks in status, with what the upgrade would not carry over as the data is now. */
export const BeginChecks: Actor<BeginChecks> = {
  type: 'BeginChecks',
  run: async ({ primary, upgrade }, tools) => {
    const { observation, kube, run } = tools;
    const warnings = await upgradeWarnings(run, primary, observation.cluster.spec);
    for (const message of warnings) {
      const event = {
        type: 'Warning',
        reason: 'UpgradeWarning',
        message,
        occasion: digest([upgrade.id, message]),
      } as const;
      await kube.postEvent(observation.resource, event).catch(() => undefined);
    }
    await updateStatus({ upgrade: { ...upgrade, warnings }, failedUpgrade: undefined }, tools);
    return done;
  },
};
