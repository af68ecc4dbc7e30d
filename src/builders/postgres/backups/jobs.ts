import type { Cluster } from '../../../api/postgres/cluster.ts';
import { groupOf } from '../../../api/postgres/groups.ts';
import { names } from '../../../api/postgres/names.ts';
import { amountOf, MiB } from '../../../lib/quantity.ts';
import { podIntent } from '../pods/pod-intent.ts';

const MEMORY_FOR_EACH_JOB = 128 * MiB;
const MOST_JOBS = 16;

/** How many processes move data at once. Each waits for the network about half of the time, so a core gets two. */
export function jobsOf(cluster: Cluster): number {
  const { limits = {}, requests = {} } = podIntent(
    cluster,
    groupOf(cluster, names.instance(cluster.name, 1)),
  ).resources;
  // With no limit, a pod may use what its node has to spare.
  const cores = limits.cpu ? amountOf(limits.cpu) : Math.max(amountOf(requests.cpu ?? 0), 2);
  const byMemory = Math.floor(amountOf(limits.memory ?? requests.memory ?? '512Mi') / MEMORY_FOR_EACH_JOB);
  return (
    cluster.spec.backup.jobs ?? Math.max(Math.min(Math.ceil(2 * cores), byMemory, MOST_JOBS), limits.memory ? 1 : 2)
  );
}
