import type { EnsureResource } from '../../../actors/common/ensure-resource.ts';
import type { RemoveResource } from '../../../actors/common/remove-resource.ts';
import { childNames, generationOf } from '../../../api/common/child-names.ts';
import { volumeClaim } from '../../../builders/common/volume-claim.ts';
import { redisWorkload } from '../../../builders/redis/pods.ts';
import { ensure, remove } from '../../common/child-objects.ts';
import { isSteadilyUp } from '../../common/members.ts';
import { rebuiltInstance } from '../../common/updating/due-change.ts';
import { claimOf, newClaimOf } from '../../common/volumes/claims.ts';
import { explainDown } from '../members/diagnosis.ts';
import { masterOf } from '../members/health.ts';
import { redisMembers } from '../members/members.ts';
import { replacePod } from '../resources/workloads.ts';
import type { RedisRule } from '../types.ts';
import { dueGroupChange } from './changes.ts';

/** A server gets a new volume beside its old one. One that stands in for a lone master gets its first. */
export const beginRebuild: RedisRule<EnsureResource> = (observation) => {
  const [{ cluster }, { kind, instance, why, waits }] = [observation, dueGroupChange(observation)];
  if (kind !== 'rebuild' || !instance || waits) return undefined;
  const generations = [instance.volume ?? [], instance.formerVolumes].flat().map(({ name }) => generationOf(name));
  const claim = newClaimOf(
    instance,
    childNames.volume(instance.name, Math.max(0, ...generations) + 1),
    masterOf(observation),
  );
  return ensure(
    observation,
    cluster.spec.storage ? volumeClaim(cluster, { ...claim, rebuilding: why }) : redisWorkload(cluster, instance),
  );
};

/** The old volume goes only once the new one is in sync. */
export const advanceRebuild: RedisRule<EnsureResource | RemoveResource> = (observation) => {
  const instance = rebuiltInstance(redisMembers, observation);
  if (!instance?.volume) return undefined;
  const { volume, pod, formerVolumes } = instance;
  if (pod?.volume !== volume.name)
    return [
      ...replacePod(observation, instance, `it moves to a new volume, since ${volume.rebuilding}`),
      { reason: `Waiting for the new pod of ${instance.name}` },
    ];
  if (!isSteadilyUp(redisMembers, observation, instance)) return explainDown(observation, [instance]);
  const removals = formerVolumes.flatMap(({ object }) => remove(object, `${volume.name} has taken its place`));
  return removals.length > 0
    ? removals
    : ensure(observation, volumeClaim(observation.cluster, { ...claimOf(instance, volume), rebuilding: undefined }));
};
