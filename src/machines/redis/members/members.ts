import { redisNames } from '../../../api/redis/names.ts';
import type { RedisInstance, RedisObservation } from '../../../observe/redis/observation.ts';
import { type ChangeReason, isOnDrainedNode, type Members } from '../../common/members.ts';
import { askedFor } from '../../common/operations/run-status.ts';
import { storageClassRefusal } from '../../common/volumes/claims.ts';
import { strandedVolume } from '../../common/volumes/placement.ts';
import { whyRemount } from '../../common/volumes/resizing.ts';
import { whyResizeCannotHelp } from '../../common/volumes/size.ts';
import { hasStalePod } from '../../common/workloads/workloads.ts';
import { refusedTemplate } from '../admission.ts';
import { redisTemplate } from '../resources/workloads.ts';
import { isInSync, isOutOfOrder, isWorking, servingMaster } from './health.ts';

function whyNewPod(observation: RedisObservation, instance: RedisInstance): ChangeReason | undefined {
  const { pod, volume } = instance;
  if (!pod || pod.terminating || refusedTemplate(observation)) return undefined;
  if (volume?.terminating) return { why: 'its volume was deleted', urgent: true };
  const pending = pod.member?.pendingRestart ?? [];
  const why = hasStalePod(instance, redisTemplate(observation, instance))
    ? 'its pod template has changed'
    : pending.length > 0 && `${pending.join(', ')} can only change at a restart`;
  return (
    askedFor(observation, pod.object.metadata.uid) ??
    whyRemount(observation, instance, isOutOfOrder(observation, instance)) ??
    (why ? { why, urgent: false } : undefined)
  );
}

function whyRebuild(observation: RedisObservation, instance: RedisInstance): ChangeReason | undefined {
  const { wanted, volume, pod } = instance;
  if (!wanted || refusedTemplate(observation)) return undefined;
  const isLone = observation.cluster.spec.instances === 1 && instance === servingMaster(observation);
  // A lone server whose keys would go with its pod needs another to stand in.
  if (isLone && (!pod?.volume || volume?.terminating)) return whyNewPod(observation, instance);
  if (!volume || volume.terminating) return undefined;
  const isCurrent = !hasStalePod(instance, redisTemplate(observation, instance));
  const damage = volume.lost ? 'its volume is gone' : strandedVolume(observation, instance, isCurrent);
  if (damage) return { why: damage, urgent: true, damaged: true };
  const mismatch = volume.bound && whyResizeCannotHelp(instance, volume);
  return askedFor(observation, volume.object.metadata.uid) ?? (mismatch ? { why: mismatch, urgent: false } : undefined);
}

function candidateRefusal(observation: RedisObservation, instance: RedisInstance): string | undefined {
  const { name, volume, pod } = instance;
  if (!isInSync(observation, instance) || !pod?.steady) return `${name} is not in sync with the master`;
  if (volume?.terminating || volume?.rebuilding) return `${name} is losing its volume, or being rebuilt`;
  return isOnDrainedNode(observation, instance) ? `${name} is on a node that is being drained` : undefined;
}

/** Best one that is staying, and needs nothing done to it. */
function bestCandidate(observation: RedisObservation): RedisInstance | undefined {
  const rankOf = (instance: RedisInstance): number =>
    2 * Number(instance.wanted) + Number(!(whyNewPod(observation, instance) ?? whyRebuild(observation, instance)));
  return observation.instances
    .filter((instance) => !candidateRefusal(observation, instance))
    .sort((a, b) => rankOf(b) - rankOf(a))[0];
}

function standIn({ cluster }: RedisObservation): RedisInstance {
  return {
    name: redisNames.server(cluster, 2),
    wanted: false,
    isSentinel: false,
    group: cluster.spec,
    formerVolumes: [],
  };
}

export const redisMembers: Members<RedisInstance> = {
  primaryOf: servingMaster,
  isUp: isWorking,
  isBroken: isOutOfOrder,
  candidateRefusal,
  bestCandidate,
  whyNewPod,
  whyRebuild,
  rebuildRefusal: storageClassRefusal,
  standIn,
};
