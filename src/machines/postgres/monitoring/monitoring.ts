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
import type { Finding } from '../../cluster/progress.ts';
import type { Verdict } from '../../cluster/types.ts';
import { ensure, remove } from '../../common/child-objects.ts';
import { dataVersion, leaderOf, writerOf } from '../members/health.ts';
import { regularly } from '../tasks/polling.ts';
import type { Rule } from '../types.ts';

const WELL_MS = MINUTE;
const AILING_MS = 20 * SECOND;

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
  if (!(version ?? known) || !leader?.process?.reachable) return undefined;
  // A query may need a database that has just been made.
  const topic = { key: 'monitoring', of: digest([version, dataVersion(observation), accessVersion]) };
  const everyMs = known?.problem || known?.failingQueries?.length ? AILING_MS : WELL_MS;
  const question = { type: 'EnsureMonitoring', leader: leader.name, version } as const;
  return regularly(observation, topic, everyMs, question, 'Checking the monitoring');
};

export const keepLogTable: Rule<EnsureLogTable> = (observation) => {
  const { spec, status } = observation.cluster;
  const primary = writerOf(observation);
  if (!(spec.logTables || status.logTable) || !primary?.process?.reachable) return undefined;
  const topic = { key: 'log', of: digest([spec.logTables, dataVersion(observation)]) };
  const question = { type: 'EnsureLogTable', primary: primary.name } as const;
  return regularly(observation, topic, WELL_MS, question, 'Checking the log table');
};

export function awaitMonitoring(observation: Observation): Verdict | undefined {
  const { spec, status } = observation.cluster;
  if (leaderOf(observation) && status.monitoring?.version !== wantedVersion(observation))
    return { reason: 'Setting up the monitoring' };
  return writerOf(observation) && spec.logTables !== !!status.logTable
    ? { reason: 'Setting up the log table' }
    : undefined;
}

/** A failing query does not count: its table may come with an application that waits for Ready. */
export function monitoringProblem({ cluster }: Observation): Finding | undefined {
  const problem = cluster.status.monitoring?.problem;
  return problem
    ? { cause: 'BadMonitoring', stalled: true, reason: `Monitoring is not in force: ${problem}` }
    : undefined;
}
