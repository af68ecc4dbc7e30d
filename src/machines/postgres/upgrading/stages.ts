import type { Command } from '../../../actors/common/actor.ts';
import type { WriteStatus } from '../../../actors/common/write-status.ts';
import type { KubeEvent } from '../../../api/common/events.ts';
import type { ClusterStatus } from '../../../api/postgres/cluster-status.ts';
import type { UpgradeStatus } from '../../../api/postgres/upgrade-status.ts';
import type { Observation } from '../../../observe/postgres/observation.ts';
import type { Decision, RuleResult } from '../../cluster/types.ts';
import type { Poll } from '../../common/polling.ts';
import { writeStatus } from '../status/write-status.ts';
import type { Context, Rule } from '../types.ts';

// Status records the stage of an upgrade, so a restarted operator goes on where it was.

export function duringUpgrade<C extends Command>(
  rule: (upgrade: UpgradeStatus, observation: Observation, context: Context) => RuleResult<C>,
): Rule<C> {
  return (observation, context) => {
    const { upgrade } = observation.cluster.status;
    return upgrade && rule(upgrade, observation, context);
  };
}

export function enterStage(
  upgrade: UpgradeStatus,
  stage: UpgradeStatus['stage'],
  reason: string,
  more: ClusterStatus = {},
  events: KubeEvent[] = [],
): Decision<WriteStatus> {
  return writeStatus(reason, { ...more, upgrade: { ...upgrade, stage } }, events);
}

/** An answer from before the last order says nothing of it. */
export const pollOf = ({ task, round, from }: UpgradeStatus): Poll => ({
  key: 'upgrade',
  version: `${task} ${from.stopped?.lastRecord ?? round}`,
});
