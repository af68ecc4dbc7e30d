import type { RedisObservation } from '../../observe/redis/observation.ts';
import { defineGuard } from '../cluster/guard.ts';
import type { Decision } from '../cluster/types.ts';
import { isAdmittedWith, refuseTemplates } from '../common/admission/admission.ts';
import type { RedisContext } from './types.ts';

export function redisPin({ cluster: { spec, status, settings } }: RedisObservation): string | undefined {
  return (spec.image ?? status.image) ? undefined : settings.redisImage;
}

export const isGroupAdmitted = (observation: RedisObservation): boolean =>
  isAdmittedWith(observation, redisPin(observation));

export const groupIsAdmitted = defineGuard('the spec is admitted', ({ observation }: RedisContext) =>
  isGroupAdmitted(observation),
);

export function refusedTemplate({ cluster }: RedisObservation): Decision | undefined {
  return refuseTemplates(cluster, [cluster.spec, cluster.spec.sentinels]);
}
