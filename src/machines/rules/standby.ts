import { isStandby } from '../../api/cluster.ts';
import type { Observation } from '../../api/observation.ts';
import type { Standby } from '../../api/source-spec.ts';
import { leaderOf, writerOf } from './health.ts';
import type { Rule } from './rule.ts';

/** What the cluster follows. A promotion still needs it, to replay the last of the archive. */
export function followed({ cluster }: Observation): Standby | undefined {
  return isStandby(cluster) || cluster.status.standby ? cluster.spec.standby : undefined;
}

export const awaitStandby: Rule = (observation) => {
  const { cluster } = observation;
  const leader = leaderOf(observation);
  if (!leader) return undefined;
  if (isStandby(cluster)) return cluster.status.standby ? undefined : { reason: 'Measuring the lag' };
  return writerOf(observation)
    ? undefined
    : { reason: `Promoting ${leader.name}, once it has replayed all that it can` };
};
