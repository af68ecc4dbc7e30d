import type { EnsureResource } from '../../../actors/common/ensure-resource.ts';
import type { RemoveResource } from '../../../actors/common/remove-resource.ts';
import type { EnsureLogTable } from '../../../actors/postgres/monitoring/ensure-log-table.ts';
import type { EnsureMonitoring } from '../../../actors/postgres/monitoring/ensure-monitoring.ts';
import { names } from '../../../api/postgres/names.ts';
import { metricsEndpoints, monitoringConfig, monitoringOf } from '../../../builders/postgres/monitoring.ts';
import { digest } from '../../../lib/digest.ts';
import { MINUTE, SECOND } from '../../../lib/time.ts';
import { childOf } from '../../../observe/common/observation.ts';
import type { Observation } from '../../../observe/postgres/observation.ts';
import type { Decision } from '../../cluster/types.ts';
import { ensure, remove } from '../../common/child-objects.ts';
import { pollEvery } from '../../common/polling.ts';
import { dataVersion, leaderOf, writerOf } from '../members/health.ts';
import type { Rule } from '../types.ts';

const HEALTHY_POLL_MS = MINUTE;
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
  const poll = { key: 'monitoring', version: digest([version, dataVersion(observation), accessVersion]) };
  const everyMs = known?.problem || known?.failingQueries?.length ? FAILING_POLL_MS : HEALTHY_POLL_MS;
  const command = { type: 'EnsureMonitoring', leader: leader.name, version } as const;
  return pollEvery(observation, poll, everyMs, command, 'Checking the monitoring');
};

export const keepLogTable: Rule<EnsureLogTable> = (observation) => {
  const { spec, status } = observation.cluster;
  const primary = writerOf(observation);
  if (!(spec.logTables || status.logTable) || !primary?.pod?.reachable) return undefined;
  const poll = { key: 'log', version: digest([spec.logTables, dataVersion(observation)]) };
  const command = { type: 'EnsureLogTable', primary: primary.name } as const;
  return pollEvery(observation, poll, HEALTHY_POLL_MS, command, 'Checking the log table');
};

export function awaitMonitoring(observation: Observation): Decision | undefined {
  const { spec, status } = observation.cluster;
  if (leaderOf(observation) && status.monitoring?.version !== wantedVersion(observation))
    return { reason: 'Setting up the monitoring' };
  return writerOf(observation) && spec.logTables !== !!status.logTable
    ? { reason: 'Setting up the log table' }
    : undefined;
}
