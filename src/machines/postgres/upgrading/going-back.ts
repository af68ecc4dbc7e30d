import type { EnsureResource } from '../../../actors/common/ensure-resource.ts';
import type { RemoveResource } from '../../../actors/common/remove-resource.ts';
import type { StopInstance } from '../../../actors/common/stop-instance.ts';
import type { WriteStatus } from '../../../actors/common/write-status.ts';
import type { SetGate } from '../../../actors/postgres/patroni/set-gate.ts';
import type { HandOverStore } from '../../../actors/postgres/upgrading/hand-over-store.ts';
import type { UpgradeStatus } from '../../../api/postgres/upgrade-status.ts';
import { changeOfVersion, versionInForce } from '../../../api/postgres/versions.ts';
import { childOf } from '../../../observe/common/observation.ts';
import type { Observation } from '../../../observe/postgres/observation.ts';
import type { Decision } from '../../cluster/types.ts';
import { remove } from '../../common/child-objects.ts';
import { warningEvent } from '../../common/decisions.ts';
import { instanceNamed } from '../../common/members.ts';
import { runningOperation } from '../../common/operations/run-status.ts';
import { stop, stoppable } from '../../common/workloads/stopping.ts';
import { awaitInstances } from '../members/diagnosis.ts';
import { primaryOf } from '../members/health.ts';
import { AWAIT_STORE, stopAll } from '../members/stopping.ts';
import { isHeldDown } from '../resources/workloads.ts';
import { newDataID } from '../status/data-id.ts';
import { writeStatus } from '../status/write-status.ts';
import { scratchPodOf } from '../tasks/scratch.ts';
import type { Rule } from '../types.ts';
import { isCopyOutOfReach } from './copy.ts';
import { claimsOf, commit, mayHaveServed } from './cut-over.ts';
import { duringUpgrade, enterStage } from './stages.ts';

// Back to the old volumes, which nothing has written to: after a failure, or for a RevertUpgrade.

export function revertRefusal(observation: Observation): string | undefined {
  const { beforeUpgrade, systemID } = observation.cluster.status;
  if (!beforeUpgrade) return 'there was no upgrade, or its old volumes went when upgrade.keepOldFor had passed';
  if (beforeUpgrade.systemID === systemID) return 'a restore has brought the old version back already';
  const { volumes = [], stopped } = beforeUpgrade;
  const isKept = (name: string): boolean => {
    const claim = childOf(observation, 'PersistentVolumeClaim', name);
    return !!claim && !claim.metadata.deletionTimestamp;
  };
  const isPrimarys = (name: string): boolean => name.replace(/\.\d+$/, '') === stopped?.primary;
  return volumes.filter(isPrimarys).some(isKept) ? undefined : `the old volume of ${stopped?.primary} is gone`;
}

export const beginRevert: Rule<WriteStatus> = (observation) => {
  const [{ cluster }, operation] = [observation, runningOperation(observation)];
  if (operation?.spec.type !== 'RevertUpgrade' || !cluster.status.beforeUpgrade) return undefined;
  const { upgradedAt: _, warnings: __, ...from } = cluster.status.beforeUpgrade;
  const { uid, name } = operation.metadata;
  const record = { id: uid, operation: uid, from, to: versionInForce(cluster), instance: '', generation: 0 };
  const reason = `Going back to PostgreSQL ${from.version}, as the operation ${name} asks`;
  return enterStage({ ...record, stage: 'undoing' }, 'undoing', reason, {}, warningEvent('RevertUpgrade', reason));
};

function takeOldDataBack(upgrade: UpgradeStatus, observation: Observation): Decision<WriteStatus> {
  const [{ cluster }, { from, operation }] = [observation, upgrade];
  const stillAside = (cluster.status.setAsideVolumes ?? []).filter((name) => !from.volumes?.includes(name));
  const reason = `Going back to the volumes of PostgreSQL ${from.version}`;
  return enterStage({ ...upgrade, awaitsRecords: !!from.stopped }, 'returning', reason, {
    ...changeOfVersion(cluster, from),
    systemID: from.systemID,
    setAsideVolumes: [...stillAside, ...claimsOf(observation)],
    ...(operation && { dataID: newDataID(from.systemID, operation), beforeUpgrade: undefined }),
  });
}

export const stopNewVersion = duringUpgrade<EnsureResource | RemoveResource | SetGate | StopInstance | WriteStatus>(
  (upgrade, observation) => {
    if (upgrade.operation) {
      if (runningOperation(observation)?.metadata.uid !== upgrade.operation)
        return writeStatus('The revert is given up, since its operation was deleted', { upgrade: undefined });
      const left = stopAll(observation, 'for the revert');
      return left.length > 0 ? left : takeOldDataBack(upgrade, observation);
    }
    if (observation.store.unreadable) return AWAIT_STORE;
    if (mayHaveServed(upgrade, observation)) return commit(upgrade, observation);
    if (isCopyOutOfReach(observation) && !instanceNamed(observation, upgrade.instance)?.pod?.member)
      return takeOldDataBack(upgrade, observation);
    const [pod, why] = [scratchPodOf(observation, 'upgrade'), 'since the upgrade has failed'];
    const first = observation.instances.filter(({ name }) => name === upgrade.instance);
    // Only once it has stopped is it certain that it was never promoted.
    const isAwaited = !upgrade.isUnconverted || first.some((each) => each.pod?.reachable);
    const left = [
      ...(pod ? remove(pod.object, 'its work is over') : []),
      ...stop(first, why).filter(
        ({ command }) => command ?? (isAwaited && first.some((each) => stoppable(observation).includes(each))),
      ),
    ];
    return left.length > 0 ? left : takeOldDataBack(upgrade, observation);
  },
);

/** No old member starts before this is done. */
export const handStoreBack = duringUpgrade<HandOverStore | WriteStatus>((upgrade, observation) => {
  const { systemID, stopped: records } = upgrade.from;
  if (observation.store.unreadable) return AWAIT_STORE;
  if (!records) return undefined;
  if (!isHeldDown(observation))
    return upgrade.awaitsRecords
      ? enterStage({ ...upgrade, awaitsRecords: undefined }, 'returning', "Patroni's records are back")
      : undefined;
  const command = { type: 'HandOverStore', subject: 'store', systemID, first: records.primary, records } as const;
  return [
    { reason: "Putting Patroni's records of the old data back", command },
    { reason: "Waiting for Patroni's store" },
  ];
});

export const startOldVersion = duringUpgrade<WriteStatus>((upgrade, observation, context) => {
  const serves = primaryOf(observation) && observation.store.gate.open && !observation.store.config?.pause;
  if (serves || context.overdue) return enterStage(upgrade, 'ending', `Back on PostgreSQL ${upgrade.from.version}`);
  return awaitInstances(observation, context) ?? { reason: 'Turning failover on again' };
});
