import type { Cluster } from '../../../api/postgres/cluster.ts';
import { configuredImage, declaredOf } from '../../../api/postgres/versions.ts';
import { POOLER_CONTAINER } from '../../../builders/postgres/pods/pooler.ts';
import type { Observation } from '../../../observe/postgres/observation.ts';
import type { Decision } from '../../cluster/types.ts';
import { isAdmittedWith, refuseTemplates } from '../../common/admission/admission.ts';

const imageToPin = ({ spec, settings }: Cluster): string =>
  configuredImage(settings, spec.version) ?? settings.defaultImage;

/** Until there is data, the pin follows `version`. */
function needsPin({ cluster, store: { gate, unreadable } }: Observation): boolean {
  const { image, systemID, source } = cluster.status;
  const hasData = systemID ?? gate.first ?? gate.open ?? (unreadable || (source && source.phase !== 'Failed'));
  return !declaredOf(cluster).image && (!image || (!hasData && image !== imageToPin(cluster)));
}

export const pinOf = (observation: Observation): string | undefined =>
  needsPin(observation) ? imageToPin(observation.cluster) : undefined;

export const isAdmitted = (observation: Observation): boolean => isAdmittedWith(observation, pinOf(observation));

export function templateRefusal({ cluster }: Observation): Decision | undefined {
  const poolers = cluster.spec.poolers.map(({ podTemplate }) => ({ podTemplate, own: POOLER_CONTAINER }));
  return refuseTemplates(cluster, [cluster.spec, ...cluster.spec.readReplicas, ...poolers]);
}
