import type { CommonSpec } from '../../api/common/cluster-spec.ts';
import type { CommonCluster } from '../../api/common/cluster.ts';
import type { CommonMonitoring } from '../../api/common/monitoring-spec.ts';
import { type CopyAddress, isSameCopy } from '../../builders/common/published-secret.ts';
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

/** The namespaces are not read, so whether each has agreed is not foreseen. */
export function planCopies(plan: Plan, { status }: CommonCluster, wanted: CopyAddress[]): void {
  const present = status.secretCopies ?? [];
  const notAmong = (others: CopyAddress[]) => (copy: CopyAddress) => !others.some((each) => isSameCopy(each, copy));
  for (const { name, namespace } of wanted.filter(notAmong(present)))
    plan.steps.push({
      action: 'apply',
      description: `Copy the Secret ${name} to ${namespace}, if that namespace has agreed`,
    });
  for (const { name, namespace } of present.filter(notAmong(wanted)))
    plan.steps.push({
      action: 'apply',
      description: `Remove the copy of the Secret ${name} from ${namespace}`,
      clients: 'pods there that need it no longer start',
    });
}
