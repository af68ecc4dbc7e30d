import type { MonitorGroup } from '../../../actors/redis/monitor-group.ts';
import { groupMonitoring } from '../../../builders/redis/services.ts';
import { digest } from '../../../lib/digest.ts';
import { MINUTE } from '../../../lib/time.ts';
import type { RedisObservation } from '../../../observe/redis/observation.ts';
import { pollEvery } from '../../common/polling.ts';
import type { RedisRule } from '../types.ts';

function wantedVersion({ cluster }: RedisObservation): string | undefined {
  const monitoring = groupMonitoring(cluster);
  return monitoring && digest([monitoring, cluster.spec.inheritedMetadata]);
}

/** Prometheus Operator may be installed at any time, and its kinds are not watched. */
export const monitorGroup: RedisRule<MonitorGroup> = (observation) => {
  const version = wantedVersion(observation);
  if (!(version ?? observation.cluster.status.monitoring)) return undefined;
  return pollEvery(
    observation,
    { key: 'monitoring', version: digest([version]) },
    MINUTE,
    { type: 'MonitorGroup', version },
    'Checking the monitoring',
  );
};

export const awaitGroupMonitoring: RedisRule = (observation) =>
  observation.cluster.status.monitoring?.version === wantedVersion(observation)
    ? undefined
    : { reason: 'Setting up the monitoring' };
