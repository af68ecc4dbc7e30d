import type { RedisObservation } from '../../observe/redis/observation.ts';
import { defineGuard } from '../cluster/guard.ts';
import type { Decision } from '../cluster/types.ts';
import { isAdmittedWith, refuseTemplates } from '../common/admission/admission.ts';
import { stalled } from '../common/decisions.ts';
import type { RedisContext } from './types.ts';

export function redisPin({ cluster: { spec, status, settings } }: RedisObservation): string | undefined {
  return (spec.image ?? status.image) ? undefined : settings.redisImage;
}

export const isGroupAdmitted = (observation: RedisObservation): boolean =>
  isAdmittedWith(observation, redisPin(observation));

export const groupIsAdmitted = defineGuard('the spec is admitted', ({ observation }: RedisContext) =>
  isGroupAdmitted(observation),
);

/** Why no pod may be made. */
export function refusedTemplate({ cluster, instances }: RedisObservation): Decision | undefined {
  const kept = cluster.spec.storage ? undefined : instances.find(({ volume }) => volume)?.volume;
  if (kept)
    return stalled(
      'KeptVolumes',
      `The claim ${kept.name} is from an earlier group of this name. Add storage to start on it, or delete the claims`,
    );
  return refuseTemplates(cluster, [cluster.spec, cluster.spec.sentinels]);
}
