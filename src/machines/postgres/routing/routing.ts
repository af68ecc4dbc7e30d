import type { EnsureService } from '../../../actors/common/ensure-service.ts';
import type { RemoveResource } from '../../../actors/common/remove-resource.ts';
import type { UnlabelPrimary } from '../../../actors/postgres/members/unlabel-primary.ts';
import { exactReferenceTo, type Manifest } from '../../../api/common/objects.ts';
import type { Monitoring } from '../../../api/postgres/monitoring-spec.ts';
import { metricsService, monitoringOf, poolerMetricsServices } from '../../../builders/postgres/monitoring.ts';
import { headlessServices, services, standardServices } from '../../../builders/postgres/services.ts';
import { childOf } from '../../../observe/common/observation.ts';
import type { Observation } from '../../../observe/postgres/observation.ts';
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

/** The first image's poolers serve no metrics. While no member says which image it has, what is there stays. */
function ofPoolers(observation: Observation, monitoring: Monitoring): Manifest[] {
  const isServed = observation.instances.some(({ pod }) => pod?.member?.writeCheck);
  return poolerMetricsServices(observation.cluster, monitoring).filter(
    ({ metadata }) => isServed || childOf(observation, 'Service', metadata.name),
  );
}

export const serviceObjects: Rule<EnsureService | RemoveResource> = (observation) => {
  const { cluster } = observation;
  const monitoring = monitoringOf(cluster);
  const wanted = [
    ...services(cluster),
    ...headlessServices(cluster),
    ...(monitoring ? [metricsService(cluster, monitoring), ...ofPoolers(observation, monitoring)] : []),
  ];
  return keepServices(observation, wanted);
};

export const servicesAsTheyWere: Rule<EnsureService> = (observation) =>
  repairServices(observation, services(observation.cluster), standardServices(observation.cluster));
