import type { EnsureResource } from '../../../actors/common/ensure-resource.ts';
import type { RemoveResource } from '../../../actors/common/remove-resource.ts';
import type { EnsureLogTable } from '../../../actors/postgres/monitoring/ensure-log-table.ts';
import type { EnsureMonitoring } from '../../../actors/postgres/monitoring/ensure-monitoring.ts';
import { names } from '../../../api/postgres/names.ts';
import { metricsEndpoints, monitoringConfig, monitoringOf } from '../../../builders/postgres/monitoring.ts';
import { digest } from '../../../lib/digest.ts';
import { SECOND } from '../../../lib/time.ts';
import { childOf } from '../../../observe/common/observation.ts';
import type { Observation } from '../../../observe/postgres/observation.ts';
import type { Decision } from '../../cluster/types.ts';
import { ensure, remove } from '../../common/child-objects.ts';
import { pollEvery } from '../../common/polling.ts';
import { checkForDrift, DRIFT_POLL_MS } from '../access/drift.ts';
import { dataVersion, leaderOf, writerOf } from '../members/health.ts';
import type { Rule } from '../types.ts';

const FAILING_POLL_MS = 20 * SECOND;

function wantedVersion({ cluster }: Observation): string | undefined {
  const monitoring = monitoringOf(cluster);
  return monitoring && digest([monitoring, cluster.spec.inheritedMetadata, metricsEndpoints(cluster)]);
}

export const exporterConfig: Rule<EnsureResource | RemoveResource> = (observation) => {
  const { cluster } = observation;
  const monitoring = monitoringOf(cluster);
  if (monitoring) return ensure(observation, monitoringConfig(cluster, monitoring));
  const live = childOf(observation, 'ConfigMap', names.monitoring(cluster.name));
  return live && remove(live, 'monitoring is off');
};

export const keepMonitoring: Rule<EnsureMonitoring> = (observation) => {
  const { monitoring: known, accessVersion } = observation.cluster.status;
  const [leader, version] = [leaderOf(observation), wantedVersion(observation)];
  if (!(version ?? known) || !leader?.pod?.reachable) return undefined;
  // A query may need a database that has just been made.
  const inputs = [version, dataVersion(observation), accessVersion];
  const isFailing = known?.problem || known?.failingQueries?.length || known?.version !== version;
  // Whether a query works depends on the data too.
  const hasQueries = monitoringOf(observation.cluster)?.queries.length;
  const everyMs = isFailing ? FAILING_POLL_MS : hasQueries ? DRIFT_POLL_MS : undefined;
  const [command, reason] = [{ type: 'EnsureMonitoring', version } as const, 'Checking the monitoring'];
  const whole = checkForDrift(
    observation,
    { key: 'monitoring', inputs, everyMs },
    { ...command, leader: leader.name },
    reason,
  );
  if (whole.length > 0 || everyMs) return whole;
  // Prometheus Operator may be installed at any time, and its kinds are not watched.
  return pollEvery(observation, { key: 'service monitor', version: version ?? '' }, DRIFT_POLL_MS, command, reason);
};

export const keepLogTable: Rule<EnsureLogTable> = (observation) => {
  const { spec, status } = observation.cluster;
  const primary = writerOf(observation);
  if (!(spec.logTables || status.logTable) || !primary?.pod?.reachable) return undefined;
  return checkForDrift(
    observation,
    { key: 'log', inputs: [spec.logTables, dataVersion(observation)] },
    { type: 'EnsureLogTable', primary: primary.name },
    'Checking the log table',
  );
};

export function awaitMonitoring(observation: Observation): Decision | undefined {
  const { spec, status } = observation.cluster;
  if (leaderOf(observation) && status.monitoring?.version !== wantedVersion(observation))
    return { reason: 'Setting up the monitoring' };
  return writerOf(observation) && spec.logTables !== !!status.logTable
    ? { reason: 'Setting up the log table' }
    : undefined;
}
