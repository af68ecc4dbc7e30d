import { isStandby } from '../../../api/postgres/cluster.ts';
import { leaderOf, writerOf } from '../members/health.ts';
import type { Rule } from '../types.ts';

export const awaitStandby: Rule = (observation) => {
  const { cluster } = observation;
  const leader = leaderOf(observation);
  if (!leader) return undefined;
  if (isStandby(cluster)) return cluster.status.standby ? undefined : { reason: 'Measuring the lag' };
  return writerOf(observation)
    ? undefined
    : { reason: `Promoting ${leader.name}, once it has replayed all that it can` };
};
