import type { ClusterSpec } from '../api/postgres/cluster-spec.ts';
import type { Cluster } from '../api/postgres/cluster.ts';
import { monitoringOf } from '../builders/postgres/monitoring.ts';
import { canonical } from '../lib/digest.ts';
import type { Plan } from './plan.ts';

function sourceOf({ tls: { secretName, issuerRef } }: ClusterSpec): string {
  if (secretName) return `the Secret ${secretName}`;
  return issuerRef ? `the ${issuerRef.kind} ${issuerRef.name}` : "the cluster's own CA";
}

/** The user's Secret is not read, so whether its certificate works is not foreseen. */
export function planTLS(plan: Plan, { spec }: Cluster, before: ClusterSpec): void {
  if (canonical(spec.tls) === canonical(before.tls)) return;
  plan.steps.push({
    action: 'reload',
    description: `Serve a certificate from ${sourceOf(spec)}`,
    clients: sourceOf(spec) === sourceOf(before) ? undefined : 'those that verify it may need the new ca.crt',
  });
}

export function planMonitoring(plan: Plan, cluster: Cluster, before: ClusterSpec): void {
  const [was, next] = [monitoringOf({ ...cluster, spec: before }), monitoringOf(cluster)];
  const add = (description: string): unknown => plan.steps.push({ action: 'apply', description });
  if (canonical(was) !== canonical(next))
    add(`${next ? (was ? 'Update the' : 'Start serving') : 'Stop serving'} metrics`);
  if (before.logTables !== cluster.spec.logTables) add(`${before.logTables ? 'Drop' : 'Make'} the table howdah.log`);
}
