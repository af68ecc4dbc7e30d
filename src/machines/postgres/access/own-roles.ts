import type { EnsureOwnRoles } from '../../../actors/postgres/access/ensure-own-roles.ts';
import { isStandby } from '../../../api/postgres/cluster.ts';
import { digest } from '../../../lib/digest.ts';
import { MINUTE, SECOND } from '../../../lib/time.ts';
import { runsFirstImage } from '../../../observe/postgres/observation.ts';
import { lastResultOf, pollEvery } from '../../common/polling.ts';
import { dataVersion, isUp, writerOf } from '../members/health.ts';
import type { Rule } from '../types.ts';

const BUSY_POLL_MS = 3 * MINUTE;
const FAILING_POLL_MS = 10 * SECOND;

/** Whatever `manageRoles` says, since replication and failover depend on these. */
export const keepOwnRoles: Rule<EnsureOwnRoles> = (observation) => {
  const { cluster, instances, pollResults, isOperatorBusy } = observation;
  const primary = writerOf(observation);
  if (!primary?.pod?.reachable || isStandby(cluster)) return undefined;
  // The roles of poolers and the exporter are made when they are first needed.
  const made = [pollResults.get('lookup')?.version, cluster.status.monitoring?.version];
  const poll = { key: 'own roles', version: digest([dataVersion(observation), made]) };
  const isWell = instances.every((instance) => isUp(observation, instance) && instance.pod?.member?.timeline);
  const mayWait = isOperatorBusy && !lastResultOf(observation, poll)?.isPolledAgain;
  const everyMs = isWell ? (mayWait ? BUSY_POLL_MS : MINUTE) : FAILING_POLL_MS;
  const isFirstImage = runsFirstImage(primary);
  const command = { type: 'EnsureOwnRoles', primary: primary.name, isFirstImage } as const;
  return pollEvery(observation, poll, everyMs, command, "Checking Howdah's own roles");
};
