import type { EnsureResource } from '../../../actors/common/ensure-resource.ts';
import type { RemoveResource } from '../../../actors/common/remove-resource.ts';
import type { RestartInstance } from '../../../actors/postgres/members/restart-instance.ts';
import { exactReferenceTo } from '../../../api/common/objects.ts';
import { SECOND } from '../../../lib/time.ts';
import { childOf } from '../../../observe/common/observation.ts';
import type { Instance, Observation } from '../../../observe/postgres/observation.ts';
import type { Decision } from '../../cluster/types.ts';
import { remove } from '../../common/child-objects.ts';
import { isBroken, isRecovering, lockHolder } from '../members/health.ts';
import { isStale, replace, restart } from '../resources/workloads.ts';
import type { Rule } from '../types.ts';
import { whyNewPod } from '../updating/change-reasons.ts';

// Repairs that need no primary.

/** An ordinary failover is over this long after the lock has expired. */
const LEADERLESS_MS = 10 * SECOND;

/** An instance that is down anyway gets its new pod at once, unless that template has just failed another. */
export const repairBroken: Rule<EnsureResource | RestartInstance> = (observation) => {
  // Without the store every member looks down, a primary that serves included.
  if (observation.store.unreadable) return undefined;
  const isTrying = (instance: Instance): boolean =>
    !!instance.pod && !isStale(observation, instance) && !instance.pod.steady;
  for (const instance of observation.instances) {
    const { volume, group } = instance;
    if (!volume || volume.terminating || !isBroken(observation, instance) || isRecovering(observation, instance))
      continue;
    const reason = whyNewPod(observation, instance);
    const peers = observation.instances.filter((other) => other !== instance && other.group.name === group.name);
    const isUnproven = isStale(observation, instance) && !volume.rebuilding && peers.some(isTrying);
    if (reason && !isUnproven) return replace(observation, instance, `it is down, and ${reason.why}`);
  }
  return undefined;
};

/** An instance that never got storage holds nothing, so it can go with no primary to prove anything. */
export const removeEmptyInstances: Rule<RemoveResource> = ({ instances }) =>
  instances.flatMap(({ wanted, volume, formerVolumes, workload }): Decision<RemoveResource>[] => {
    if (wanted || volume?.bound || volume?.rebuilding || formerVolumes.length > 0) return [];
    const why = 'the spec no longer asks for it, and it holds no data';
    if (volume && !volume.terminating) return remove(volume.object, why, exactReferenceTo(volume.object));
    return workload ? remove(workload, why) : [];
  });

function isStillEmpty({ volume, pod }: Instance): boolean {
  return !volume?.bound || pod?.report?.holds === 'nothing' || pod?.member?.role === 'uninitialized';
}

function isLeaderless(observation: Observation): boolean {
  const { store, now } = observation;
  return !!store.gate.open && !lockHolder(observation) && now - store.leaseExpires > LEADERLESS_MS;
}

/** With nothing left to clone from, the volume that a rebuild was to replace may be the last copy. */
export const undoRebuild: Rule<RemoveResource> = (observation) =>
  observation.instances.flatMap((instance) => {
    const { volume, formerVolumes } = instance;
    const former = formerVolumes.find(({ terminating }) => !terminating);
    if (!volume?.rebuilding || !former || instance.fenced || !isLeaderless(observation) || !isStillEmpty(instance))
      return [];
    return remove(
      volume.object,
      `there is no primary to fill it from, so ${instance.name} goes back to ${former.name}`,
    );
  });

/** A pod that waits at the gate would hold a deleted claim for ever. */
export const releaseDeletedClaims: Rule<RemoveResource> = ({ instances, store }) =>
  instances.flatMap(({ volume, pod }) =>
    !store.gate.open && volume?.terminating && pod?.report ? remove(pod.object, 'its volume was deleted') : [],
  );

/**
 * A token dies with its ServiceAccount, and the kubelet renews it up to an hour later. Until then Patroni cannot fail
 * over, and the primary stops if it loses sight of any member. So one at a time would be no gentler than all at once.
 */
export const renewTokens: Rule<RestartInstance> = (observation) => {
  const account = childOf(observation, 'ServiceAccount', observation.cluster.name);
  const madeAt = Date.parse(account?.metadata.creationTimestamp ?? '');
  return observation.instances.flatMap(({ name, pod, fenced }): Decision<RestartInstance>[] => {
    if (!pod || pod.terminating || fenced || !(pod.createdAt < madeAt)) return [];
    return [restart(name, pod, 'its ServiceAccount was deleted, and its token with it')];
  });
};
