import type { UpgradeStatus } from '../../../api/postgres/upgrade-status.ts';
import { upgradeWarnings } from '../../../postgres/upgrade-warnings.ts';
import { type Command, done } from '../../common/actor.ts';
import { updateStatus } from '../../common/write-status.ts';
import type { Actor } from '../actor.ts';

export type BeginUpgrade = Command<'BeginUpgrade', { primary: string; upgrade: UpgradeStatus }>;

/** Records the upgrade in status, with what it will not carry over. */
export const BeginUpgrade: Actor<BeginUpgrade> = {
  type: 'BeginUpgrade',
  run: async ({ primary, upgrade }, tools) => {
    const { observation, kube, run } = tools;
    const warnings = await upgradeWarnings(run, primary, observation.cluster.spec);
    for (const [index, message] of warnings.entries()) {
      const event = { type: 'Warning', reason: 'UpgradeWarning', message, occasion: `${upgrade.id}-${index}` } as const;
      await kube.postEvent(observation.resource, event).catch(() => undefined);
    }
    await updateStatus({ upgrade: { ...upgrade, warnings }, failedUpgrade: undefined }, tools);
    return done;
  },
};
