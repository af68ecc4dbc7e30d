import type { EnsureResource } from '../../../actors/common/ensure-resource.ts';
import type { RemoveResource } from '../../../actors/common/remove-resource.ts';
import type { ResizePVC } from '../../../actors/common/resize-pvc.ts';
import { dataClaimOf } from '../../../api/common/objects.ts';
import { volumeClaim } from '../../../builders/common/volume-claim.ts';
import type { Decision } from '../../cluster/types.ts';
import { ensure } from '../../common/child-objects.ts';
import { claimOf, newClaimOf, replaceUnboundClaim } from '../../common/volumes/claims.ts';
import { resizeVolumes } from '../../common/volumes/resizing.ts';
import { masterOf } from '../members/health.ts';
import type { RedisRule } from '../types.ts';

/** A new volume does no harm, since a server with no data never becomes the master of others that have some. */
export const redisVolumes: RedisRule<EnsureResource | RemoveResource> = (observation) => {
  const { cluster, instances } = observation;
  return instances.flatMap((instance): Decision<EnsureResource | RemoveResource>[] => {
    const { name, wanted, volume, workload } = instance;
    if (!cluster.spec.storage || volume?.terminating) return [];
    if (volume) {
      const removal = replaceUnboundClaim(observation, instance, volume);
      return removal.length > 0 ? removal : ensure(observation, volumeClaim(cluster, claimOf(instance, volume)));
    }
    const mounted = dataClaimOf(workload?.spec?.template.spec) ?? name;
    return wanted
      ? ensure(observation, volumeClaim(cluster, newClaimOf(instance, mounted, masterOf(observation))))
      : [];
  });
};

export const resizeRedis: RedisRule<ResizePVC> = (observation) =>
  resizeVolumes(observation, (instance, volume, bytes) =>
    volumeClaim(observation.cluster, { ...claimOf(instance, volume), bytes }),
  );
