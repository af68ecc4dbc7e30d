import type { CommonSpec } from '../../api/common/cluster-spec.ts';
import type { CommonCluster } from '../../api/common/cluster.ts';
import type { CommonMonitoring } from '../../api/common/monitoring-spec.ts';
import { canonical } from '../../lib/digest.ts';
import type { Plan } from './plan.ts';

function sourceOf({ tls: { secretName, issuerRef } }: CommonSpec): string {
  if (secretName) return `the Secret ${secretName}`;
  return issuerRef ? `the ${issuerRef.kind} ${issuerRef.name}` : "the cluster's own CA";
}

/** The user's Secret is not read, so whether its certificate works is not foreseen. */
export function planTLS(plan: Plan, { spec }: CommonCluster, before: CommonSpec): void {
  if (canonical(spec.tls) === canonical(before.tls)) return;
  plan.steps.push({
    action: 'reload',
    description: `Serve a certificate from ${sourceOf(spec)}`,
    clients: sourceOf(spec) === sourceOf(before) ? undefined : 'those that verify it may need the new ca.crt',
  });
}

export function planMetrics(plan: Plan, was?: CommonMonitoring, next?: CommonMonitoring): void {
  const description = `${next ? (was ? 'Update the' : 'Start serving') : 'Stop serving'} metrics`;
  if (canonical(was) !== canonical(next)) plan.steps.push({ action: 'apply', description });
}
