import type { EnsureOwnRoles } from '../../../actors/postgres/access/ensure-own-roles.ts';
import { isStandby } from '../../../api/postgres/cluster.ts';
import { SECOND } from '../../../lib/time.ts';
import { runsFirstImage } from '../../../observe/postgres/observation.ts';
import { dataVersion, isUp, writerOf } from '../members/health.ts';
import type { Rule } from '../types.ts';
import { checkForDrift, lastChecked } from './drift.ts';

const FAILING_POLL_MS = 10 * SECOND;

/** Whatever `manageRoles` says, since replication and failover depend on these. */
export const keepOwnRoles: Rule<EnsureOwnRoles> = (observation) => {
  const { cluster, instances } = observation;
  const primary = writerOf(observation);
  if (!primary?.pod?.reachable || isStandby(cluster)) return undefined;
  // The roles of poolers and the exporter are made when they are first needed.
  const made = [lastChecked(observation, 'lookup'), cluster.status.monitoring?.version];
  const isWell = instances.every((instance) => isUp(observation, instance) && instance.pod?.member?.timeline);
  return checkForDrift(
    observation,
    { key: 'own roles', inputs: [dataVersion(observation), made], everyMs: isWell ? undefined : FAILING_POLL_MS },
    { type: 'EnsureOwnRoles', primary: primary.name, isFirstImage: runsFirstImage(primary) },
    "Checking Howdah's own roles",
  );
};
