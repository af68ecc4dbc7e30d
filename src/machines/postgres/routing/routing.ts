import type { EnsureService } from '../../../actors/common/ensure-service.ts';
import type { RemoveResource } from '../../../actors/common/remove-resource.ts';
import type { UnlabelPrimary } from '../../../actors/postgres/members/unlabel-primary.ts';
import { exactReferenceTo } from '../../../api/common/objects.ts';
import { metricsService, monitoringOf } from '../../../builders/postgres/monitoring.ts';
import { headlessServices, services, standardServices } from '../../../builders/postgres/services.ts';
import type { Decision } from '../../cluster/types.ts';
import { normalEvent } from '../../common/decisions.ts';
import { keepServices, repairServices } from '../../common/services.ts';
import type { Rule } from '../types.ts';

/** The new primary does this itself. The operator is the backstop. */
export const formerPrimaries: Rule<UnlabelPrimary> = ({ instances, store }) =>
  instances.flatMap(({ name, pod }): Decision<UnlabelPrimary>[] => {
    if (!pod?.labelledPrimary || !store.leader || store.leader === name) return [];
    const reason = `Taking ${name} out of the primary's Service, since ${store.leader} leads`;
    const target = exactReferenceTo(pod.object);
    return [
      {
        reason,
        command: {
          type: 'UnlabelPrimary',
          subject: name,
          instance: name,
          target,
          events: normalEvent('Rerouted', reason),
        },
      },
    ];
  });

export const serviceObjects: Rule<EnsureService | RemoveResource> = (observation) => {
  const { cluster } = observation;
  const monitoring = monitoringOf(cluster);
  const wanted = [
    ...services(cluster),
    ...headlessServices(cluster),
    ...(monitoring ? [metricsService(cluster, monitoring)] : []),
  ];
  return keepServices(observation, wanted);
};

export const servicesAsTheyWere: Rule<EnsureService> = (observation) =>
  repairServices(observation, services(observation.cluster), standardServices(observation.cluster));
