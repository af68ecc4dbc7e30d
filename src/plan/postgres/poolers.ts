import type { Manifest } from '../../api/common/objects.ts';
import type { ClusterSpec } from '../../api/postgres/cluster-spec.ts';
import type { Cluster } from '../../api/postgres/cluster.ts';
import { type Pooler, poolerRefusal } from '../../api/postgres/pooler-spec.ts';
import { poolerDeployment } from '../../builders/postgres/pods/pooler.ts';
import { canonical } from '../../lib/digest.ts';
import type { Plan } from '../common/plan.ts';

const DRAINED = 'its connections close, between transactions, within a minute';

const templateOf = ({ spec }: Manifest): string => canonical((spec as { template: unknown }).template);

export function planPoolers(plan: Plan, cluster: Cluster, before?: ClusterSpec): void {
  const add = (description: string, clients?: string): unknown =>
    plan.steps.push({ action: 'apply', description, clients });
  const earlier = (name: string): Pooler | undefined => before?.poolers.find((each) => each.name === name);
  for (const pooler of cluster.spec.poolers) {
    const { name, instances } = pooler;
    const [old, refusal] = [earlier(name), poolerRefusal(pooler)];
    if (refusal) plan.refusals.push(`the pooler ${name}: ${refusal}`);
    else if (!old || !before) add(`Start the pooler ${name}`);
    else if (
      templateOf(poolerDeployment({ ...cluster, spec: before }, old)) !== templateOf(poolerDeployment(cluster, pooler))
    )
      add(`Replace the pods of the pooler ${name}, one at a time`, DRAINED);
    else if (old.instances !== instances)
      add(`Scale the pooler ${name} to ${instances}`, instances < old.instances ? `some of ${DRAINED}` : undefined);
  }
  for (const { name } of before?.poolers.filter(
    (old) => !cluster.spec.poolers.some((each) => each.name === old.name),
  ) ?? [])
    add(`Remove the pooler ${name}`, DRAINED);
}
