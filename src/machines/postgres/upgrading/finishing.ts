import type { RemoveResource } from '../../../actors/common/remove-resource.ts';
import type { WriteStatus } from '../../../actors/common/write-status.ts';
import type { FollowUp } from '../../../actors/postgres/upgrading/follow-up.ts';
import type { ClusterStatus } from '../../../api/postgres/cluster-status.ts';
import type { UpgradeStatus } from '../../../api/postgres/upgrade-status.ts';
import { declaredOf } from '../../../api/postgres/versions.ts';
import { MINUTE } from '../../../lib/time.ts';
import type { Observation } from '../../../observe/postgres/observation.ts';
import type { Decision } from '../../cluster/types.ts';
import { remove } from '../../common/child-objects.ts';
import { warningEvent } from '../../common/decisions.ts';
import { runningOperation } from '../../common/operations/run-status.ts';
import { pollTask } from '../../common/polling.ts';
import { awaitInstances } from '../members/diagnosis.ts';
import { primaryOf } from '../members/health.ts';
import { writeStatus } from '../status/write-status.ts';
import { scratchObjects } from '../tasks/scratch.ts';
import { lastTaskState } from '../tasks/task-state.ts';
import type { Rule } from '../types.ts';
import { isCopyOutOfReach } from './copy.ts';
import { duringUpgrade } from './stages.ts';

// What follows the cut-over, or the end of an upgrade that was given up.

/** Replicas that take longer go on cloning after the upgrade has ended. */
const CLONE_PATIENCE_MS = 2 * MINUTE;

function removeScratch(observation: Observation): Decision<RemoveResource>[] {
  const objects = isCopyOutOfReach(observation) ? [] : scratchObjects(observation, 'upgrade');
  return objects.flatMap((object) => remove(object, 'its work is over'));
}

/** Its host was out of reach when the upgrade ended. */
export const removeLeftCopy: Rule<RemoveResource> = (observation) =>
  observation.cluster.status.upgrade ? undefined : removeScratch(observation);

export const followUp = duringUpgrade<FollowUp | RemoveResource | WriteStatus>((upgrade, observation, context) => {
  const [primary, wait] = [primaryOf(observation), awaitInstances(observation, context)];
  const { beforeUpgrade } = observation.cluster.status;
  if (!primary?.pod) return wait;
  const removals = removeScratch(observation);
  if (removals.length > 0) return removals;
  const poll = { key: 'follow-up', version: `${upgrade.id} ${primary.pod.object.metadata.uid}` };
  const { phase, message, result } = lastTaskState(observation, poll);
  if (phase !== 'succeeded' && phase !== 'failed')
    return pollTask(observation, poll, { type: 'FollowUp', primary: primary.name }, 'Following up the upgrade');
  if (wait && observation.now - primary.pod.readinessSince < CLONE_PATIENCE_MS) return wait;
  const found =
    phase === 'failed'
      ? [`Run ANALYZE, check the indexes with pg_amcheck, and update the extensions, since that failed: ${message}`]
      : [];
  const warnings = result?.warnings ?? found;
  return writeStatus(
    'The upgrade has ended',
    {
      upgrade: undefined,
      beforeUpgrade: beforeUpgrade && { ...beforeUpgrade, warnings: [...(beforeUpgrade.warnings ?? []), ...warnings] },
    },
    warnings.flatMap((warning) => warningEvent('UpgradeWarning', warning)),
  );
});

/** The cluster stays on the older version until the spec is edited. */
export function heldAfterGoingBack(version: number, older: number, what: string): ClusterStatus['failedUpgrade'] {
  return { version, message: `${what}, so the cluster is on PostgreSQL ${older}. Put version back to ${older}` };
}

function outcomeOf({ from, to, failure, operation }: UpgradeStatus, { resource }: Observation): ClusterStatus {
  if (operation) return { failedUpgrade: heldAfterGoingBack(to.version, from.version, 'The upgrade was reverted') };
  const message = `The upgrade to ${to.version} was given up, and the data is as it was. ${failure}. Mend that and edit the spec to try again, or put version back to ${from.version}`;
  return failure ? { failedUpgrade: { version: to.version, generation: resource.metadata.generation, message } } : {};
}

export const endUpgrade = duringUpgrade<RemoveResource | WriteStatus>((upgrade, observation) => {
  const removals = removeScratch(observation);
  if (removals.length > 0) return removals;
  if (upgrade.operation && runningOperation(observation)?.metadata.uid === upgrade.operation)
    return { reason: 'Ending the revert' };
  return writeStatus('The upgrade has ended', { ...outcomeOf(upgrade, observation), upgrade: undefined });
});

export const forgetFailedUpgrade: Rule<WriteStatus> = ({ cluster }) =>
  cluster.status.failedUpgrade && cluster.status.failedUpgrade.version !== declaredOf(cluster).version
    ? writeStatus('Forgetting the upgrade that was given up', { failedUpgrade: undefined })
    : undefined;
