import type { EnsureResource } from '../../../actors/common/ensure-resource.ts';
import type { RemoveResource } from '../../../actors/common/remove-resource.ts';
import type { StopInstance } from '../../../actors/common/stop-instance.ts';
import type { WriteStatus } from '../../../actors/common/write-status.ts';
import type { RestartInstance } from '../../../actors/postgres/members/restart-instance.ts';
import type { SetGate } from '../../../actors/postgres/patroni/set-gate.ts';
import type { HandOverStore } from '../../../actors/postgres/upgrading/hand-over-store.ts';
import type { StopWrites } from '../../../actors/postgres/upgrading/stop-writes.ts';
import type { UpgradeCopy } from '../../../actors/postgres/upgrading/upgrade-copy.ts';
import { names } from '../../../api/postgres/names.ts';
import type { UpgradeStatus } from '../../../api/postgres/upgrade-status.ts';
import { changeOfVersion } from '../../../api/postgres/versions.ts';
import { MINUTE, SECOND, timestamp } from '../../../lib/time.ts';
import { childOf } from '../../../observe/common/observation.ts';
import type { Observation } from '../../../observe/postgres/observation.ts';
import type { Decision } from '../../cluster/types.ts';
import { remove } from '../../common/child-objects.ts';
import { normalEvent } from '../../common/decisions.ts';
import { instanceNamed } from '../../common/members.ts';
import { lastResultOf, pollTask } from '../../common/polling.ts';
import { stop } from '../../common/workloads/stopping.ts';
import { explain } from '../members/diagnosis.ts';
import { lockHolder } from '../members/health.ts';
import { AWAIT_STORE } from '../members/stopping.ts';
import { setGate } from '../repairing/first-start.ts';
import { isStale, replace } from '../resources/workloads.ts';
import { adoptClaim, newClaims } from '../restoring/new-claims.ts';
import { newDataID } from '../status/data-id.ts';
import { scratchPodOf } from '../tasks/scratch.ts';
import { duringUpgrade, enterStage, pollOf } from './stages.ts';
import { wantedUpgrade } from './target.ts';

// The part of an upgrade in which writes are stopped.

const COPY_SILENT_MS = MINUTE;
const ATTACH_MS = 5 * SECOND;

export const claimsOf = ({ instances }: Observation): string[] =>
  instances
    .flatMap(({ volume, formerVolumes }) => [...(volume ? [volume] : []), ...formerVolumes])
    .map(({ name }) => name);

function setOldDataAside(upgrade: UpgradeStatus, observation: Observation): Decision<WriteStatus> {
  const { cluster } = observation;
  const volumes = claimsOf(observation);
  return enterStage({ ...upgrade, from: { ...upgrade.from, volumes } }, 'upgrading', 'The primary has stopped', {
    ...changeOfVersion(cluster, upgrade.to),
    systemID: upgrade.systemID,
    setAsideVolumes: [...(cluster.status.setAsideVolumes ?? []), ...volumes],
  });
}

export const stopWrites = duringUpgrade<HandOverStore | StopWrites | WriteStatus>((upgrade, observation, context) => {
  const { store, instances } = observation;
  const { systemID = '', instance: first, from } = upgrade;
  if (from.stopped && store.systemID === systemID) {
    if (!store.leader && !store.syncLeader && store.lostRecords.length === 0)
      return setOldDataAside(upgrade, observation);
    const command = { type: 'HandOverStore', subject: 'store', systemID, first } as const;
    return { reason: 'Having Patroni forget the old data', command };
  }
  if (context.overdue) {
    const failure = `The primary could not be stopped in time. ${context.overdue.waitedFor}`;
    return enterStage({ ...upgrade, failure }, 'returning', failure);
  }
  if (!wantedUpgrade(observation)) return enterStage(upgrade, 'returning', 'The upgrade is no longer wanted');
  if (store.unreadable) return AWAIT_STORE;
  // A paused Patroni gives the lock up when its PostgreSQL has stopped.
  const primary = from.stopped?.primary ?? lockHolder(observation)?.name ?? store.syncLeader;
  const late = instances.find(({ pod }) => !pod?.member?.paused);
  if (!store.config?.pause || late || !primary)
    return { reason: `Turning failover off for the cut-over${late ? `: waiting for ${late.name}` : ''}` };
  const reason = `Stopping writes on ${primary}`;
  return { reason, command: { type: 'StopWrites', subject: upgrade.id, primary, upgrade, systemID } };
});

/** The first instance gets its new pod while pg_upgrade runs, and waits there for the data to appear. */
export const replacePods = duringUpgrade<EnsureResource | RestartInstance | SetGate | StopInstance>(
  (upgrade, observation) => {
    const { instances, store } = observation;
    const first = instanceNamed(observation, upgrade.instance);
    const adopting = adoptClaim(observation, upgrade);
    if (adopting.length > 0 || !first?.volume) return adopting;
    const isDue = !first.pod || (!first.pod.terminating && isStale(observation, first));
    const others = instances.filter((instance) => instance !== first);
    const isGateLost = !store.unreadable && !store.gate.first && !store.gate.open;
    return [
      ...(isDue ? replace(observation, first, 'it moves to the upgraded volume') : []),
      ...stop(others, 'for the upgrade'),
      ...(isGateLost ? [setGate({ first: first.name }, `Noting that ${first.name} is to start first`)] : []),
    ].filter(({ command }) => command);
  },
);

/** In synchronous mode, which the cut-over turns on, Patroni writes this record before it promotes. */
export function hasBeenPromoted({ instance }: UpgradeStatus, { store }: Observation): boolean {
  return store.syncLeader === instance;
}

export function mayHaveServed(upgrade: UpgradeStatus, observation: Observation): boolean {
  const { store, cluster } = observation;
  const isRecordGone =
    store.lostRecords.includes('sync') || !childOf(observation, 'ConfigMap', names.store(cluster.name, 'sync'));
  // A Patroni that has lost its configuration promotes without a record, and erases one that says "lost".
  const isUnrecorded = !store.unreadable && !store.config?.synchronous_mode;
  return !upgrade.isUnconverted && (hasBeenPromoted(upgrade, observation) || isRecordGone || isUnrecorded);
}

export const upgradeCopy = duringUpgrade<UpgradeCopy | WriteStatus>((upgrade, observation) => {
  const { task = '', to, from } = upgrade;
  const [found, pod] = [lastResultOf(observation, pollOf(upgrade))?.task, scratchPodOf(observation, 'upgrade')];
  if (found?.phase === 'succeeded' || hasBeenPromoted(upgrade, observation))
    return enterStage(upgrade, 'starting', `The copy is of PostgreSQL ${to.version}`);
  if (found?.phase === 'failed')
    return enterStage({ ...upgrade, failure: found.message, isUnconverted: true }, 'undoing', found.message);
  const isSilent = !pod?.ready && observation.now - (pod?.readinessSince ?? 0) > COPY_SILENT_MS;
  if (found?.phase === 'absent' || isSilent) {
    const failure = 'The pod that ran pg_upgrade was lost';
    return enterStage({ ...upgrade, failure }, 'undoing', failure);
  }
  const [instance, order] = [
    names.scratch(observation.cluster.name, 'upgrade'),
    { lastRecord: from.stopped?.lastRecord },
  ];
  const command = { type: 'UpgradeCopy', instance, task, to, order } as const;
  return pollTask(observation, pollOf(upgrade), command, `Upgrading to PostgreSQL ${to.version}, with writes stopped`);
});

/** From here, only a RevertUpgrade goes back. */
export function commit(upgrade: UpgradeStatus, observation: Observation): Decision<EnsureResource | WriteStatus>[] {
  const { from, to, instance, systemID = '', id, warnings } = upgrade;
  const reason = `${instance} takes over on PostgreSQL ${to.version}`;
  const changes = {
    dataID: newDataID(systemID, id),
    beforeUpgrade: { ...from, upgradedAt: timestamp(observation.now), warnings },
  };
  return [
    ...newClaims(observation, upgrade),
    enterStage({ ...upgrade, failure: undefined }, 'finishing', reason, changes, normalEvent('Upgraded', reason)),
  ];
}

export const startNewVersion = duringUpgrade<EnsureResource | RemoveResource | WriteStatus>(
  (upgrade, observation, { overdue, deadline }) => {
    if (mayHaveServed(upgrade, observation)) return commit(upgrade, observation);
    const first = instanceNamed(observation, upgrade.instance);
    const wait = (first && explain(observation, [first])) ?? { reason: `Waiting for ${upgrade.instance} to start` };
    const isHopeless = ['StartFails', 'ContainerFails'].includes(wait.problem?.cause ?? '');
    if (overdue || (isHopeless && first && !isStale(observation, first))) {
      const failure = `PostgreSQL ${upgrade.to.version} does not start. ${wait.reason}`;
      return enterStage({ ...upgrade, failure }, 'undoing', failure);
    }
    // On another node, the instance cannot have the volume until the scratch pod has let go of it.
    const isHeldUp = !first?.pod?.reachable && observation.now - Date.parse(deadline?.since ?? '') > ATTACH_MS;
    const pod = isHeldUp ? scratchPodOf(observation, 'upgrade') : undefined;
    return [...(pod ? remove(pod.object, 'its work is over') : []), wait];
  },
);
