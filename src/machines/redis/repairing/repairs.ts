import type { EnsureResource } from '../../../actors/common/ensure-resource.ts';
import type { RemoveResource } from '../../../actors/common/remove-resource.ts';
import { allOf, type RedisInstance, type RedisObservation } from '../../../observe/redis/observation.ts';
import { remove } from '../../common/child-objects.ts';
import { hasStalePod } from '../../common/workloads/workloads.ts';
import { refusedTemplate } from '../admission.ts';
import { isOutOfOrder, masterOf } from '../members/health.ts';
import { redisTemplate, replacePod } from '../resources/workloads.ts';
import type { RedisRule } from '../types.ts';

function whyReplace(observation: RedisObservation, instance: RedisInstance): string | undefined {
  const { pod, volume } = instance;
  if (!pod || instance === masterOf(observation) || refusedTemplate(observation)) return undefined;
  // A master that is only busy may be the last to have its keys.
  if (pod.member?.isHung && masterOf(observation)) return 'it has not answered for a minute';
  if (pod.member?.state === 'waiting' && volume?.terminating) return 'its volume was deleted';
  const isStale = hasStalePod(instance, redisTemplate(observation, instance));
  return isStale && !pod.member?.role && isOutOfOrder(observation, instance)
    ? 'it is down, and its pod template has changed'
    : undefined;
}

/** It needs no master, so a bad edit can be reverted. */
export const replaceBroken: RedisRule<EnsureResource | RemoveResource> = (observation) =>
  allOf(observation).flatMap((instance) => {
    const why = whyReplace(observation, instance);
    return why ? replacePod(observation, instance, why) : [];
  });

/** With no master to copy, the old volume may have the last of the data. */
export const returnToOldVolume: RedisRule<RemoveResource> = (observation) => {
  const { instances } = observation;
  if (instances.some(({ pod }) => pod?.member?.role)) return undefined;
  return instances.flatMap(({ volume, formerVolumes, pod }) => {
    const isEmpty = pod?.volume !== volume?.name || (pod?.member?.state === 'waiting' && !pod.member.position);
    const hasOld = formerVolumes.some(({ terminating }) => !terminating);
    return volume?.rebuilding && hasOld && isEmpty ? remove(volume.object, 'there is no master to copy') : [];
  });
};
