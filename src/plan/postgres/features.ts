import type { ClusterSpec } from '../../api/postgres/cluster-spec.ts';
import type { Cluster } from '../../api/postgres/cluster.ts';
import { monitoringOf } from '../../builders/postgres/monitoring.ts';
import { planMetrics } from '../common/features.ts';
import type { Plan } from '../common/plan.ts';

export function planMonitoring(plan: Plan, cluster: Cluster, before: ClusterSpec): void {
  planMetrics(plan, monitoringOf({ ...cluster, spec: before }), monitoringOf(cluster));
  if (before.logTables !== cluster.spec.logTables)
    plan.steps.push({ action: 'apply', description: `${before.logTables ? 'Drop' : 'Make'} the table howdah.log` });
}
