import type { EnsureService } from '../../../actors/common/ensure-service.ts';
import type { PatchMetadata } from '../../../actors/common/patch-metadata.ts';
import type { RemoveResource } from '../../../actors/common/remove-resource.ts';
import { labels } from '../../../api/common/names.ts';
import { exactReferenceTo, type Manifest } from '../../../api/common/objects.ts';
import { clientServices, metricsServices, ownService } from '../../../builders/redis/services.ts';
import { allOf, type RedisObservation } from '../../../observe/redis/observation.ts';
import type { Decision } from '../../cluster/types.ts';
import { keepServices, repairServices } from '../../common/services.ts';
import { isGroupAdmitted } from '../admission.ts';
import { isInSync, masterOf } from '../members/health.ts';
import type { RedisRule } from '../types.ts';

export const servicesOf = (observation: RedisObservation): Manifest[] => [
  ...clientServices(observation.cluster),
  ...allOf(observation).map((instance) => ownService(observation, instance)),
  ...metricsServices(observation.cluster),
];

export const groupServices: RedisRule<EnsureService | RemoveResource> = (observation) =>
  isGroupAdmitted(observation) ? keepServices(observation, servicesOf(observation)) : undefined;

export const groupServicesAsTheyWere: RedisRule<EnsureService> = (observation) =>
  repairServices(observation, servicesOf(observation), clientServices(observation.cluster));

/** Pods keep their own labels, and a new master takes the former one's. The operator is the backstop. */
export const roleLabels: RedisRule<PatchMetadata> = (observation) => {
  const master = masterOf(observation);
  return observation.instances.flatMap((instance): Decision<PatchMetadata>[] => {
    const { name, pod } = instance;
    const role = instance === master ? 'primary' : isInSync(observation, instance) ? 'replica' : null;
    const isWrong = role ? pod?.object.metadata.labels?.[labels.role] !== role : pod?.labelledPrimary;
    if (!master || !pod || !isWrong) return [];
    const command = {
      type: 'PatchMetadata',
      subject: name,
      target: exactReferenceTo(pod.object),
      labels: { [labels.role]: role },
    } as const;
    return [{ reason: `Correcting the role label of ${name}`, command }];
  });
};
