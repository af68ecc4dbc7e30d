import { claimNamesOf, type Live } from '../../../api/common/objects.ts';
import type { Cluster } from '../../../api/postgres/cluster.ts';
import { sourceClaimOf } from '../../../builders/postgres/pods/pod-intent.ts';
import type { InstancePod } from '../../../observe/postgres/observation.ts';

/** The pod was made before it was known that the backup is on a volume. */
export function lacksSourceVolume(cluster: Cluster, instance: string, pod?: InstancePod, operation?: string): boolean {
  const claim = sourceClaimOf(cluster, instance, operation);
  return !!pod && !!claim && !claimNamesOf((pod.object as Live<'Pod'>).spec).includes(claim);
}
