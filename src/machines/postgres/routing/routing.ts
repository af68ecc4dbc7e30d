import type { EnsureService } from '../../../actors/common/ensure-service.ts';
import type { RemoveResource } from '../../../actors/common/remove-resource.ts';
import type { UnlabelPrimary } from '../../../actors/postgres/members/unlabel-primary.ts';
import { annotations } from '../../../api/common/names.ts';
import { exactReferenceTo, type Manifest } from '../../../api/common/objects.ts';
import { metricsService, monitoringOf } from '../../../builders/postgres/monitoring.ts';
import { headlessServices, services, standardServices } from '../../../builders/postgres/services.ts';
import { childOf } from '../../../observe/common/observation.ts';
import type { Decision } from '../../cluster/types.ts';
import { ensureService, prune } from '../../common/child-objects.ts';
import { normalEvent } from '../../common/decisions.ts';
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
  // Removals come first, since they may free a node port.
  return [
    ...prune(observation, 'Service', wanted),
    ...wanted.flatMap((manifest) => ensureService(observation, manifest)),
  ];
};

/** In a pause: repairs Services, but applies no edit to them, and gives a cluster that never started none. */
export const servicesAsTheyWere: Rule<EnsureService> = (observation) => {
  const { cluster } = observation;
  const isRepair = ({ metadata }: Manifest): boolean => {
    const live = childOf(observation, 'Service', metadata.name)?.metadata;
    if (!live) return standardServices(cluster).some((standard) => standard.metadata.name === metadata.name);
    return live.annotations?.[annotations.appliedHash] === metadata.annotations?.[annotations.appliedHash];
  };
  const repairs = cluster.status.dataID ? services(cluster).filter(isRepair) : [];
  return repairs.flatMap((manifest) => ensureService(observation, manifest));
};
