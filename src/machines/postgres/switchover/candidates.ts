import type { Instance, Observation } from '../../../observe/postgres/observation.ts';
import { isFollowing, isPromotable, leaderOf } from '../members/health.ts';
import { parameterNeed, podNeed, rebuildNeed } from '../updating/change-reasons.ts';

/** Autoscalers mark a node so before they evict its pods, and do not cordon it. */
const LEAVING = new Set(['ToBeDeletedByClusterAutoscaler', 'karpenter.sh/disrupted']);

export function isOnDrainedNode({ platform }: Observation, { process }: Instance): boolean {
  const spec = platform.nodes.get(process?.node ?? '')?.spec;
  return !!spec?.unschedulable || !!spec?.taints?.some(({ key }) => LEAVING.has(key));
}

/** Why it would be unsafe to hand the primary's role to this instance. */
export function unfitness(observation: Observation, instance: Instance): string | undefined {
  const { name, volume, process } = instance;
  if (!isPromotable(instance)) return `${name} is a read replica, and those are never promoted`;
  if (!isFollowing(observation, instance) || !process?.steady) return `${name} is not streaming from the primary`;
  if (!volume || volume.terminating || volume.rebuilding) return `${name} is losing its volume, or being rebuilt`;
  return isOnDrainedNode(observation, instance) ? `${name} is on a node that is being drained` : undefined;
}

/** Best one that is staying, needs nothing done to it, and is synchronous already. */
export function bestCandidate(observation: Observation): Instance | undefined {
  const merits = (instance: Instance): number[] => [
    Number(instance.wanted),
    Number(
      !(podNeed(observation, instance) ?? parameterNeed(observation, instance) ?? rebuildNeed(observation, instance)),
    ),
    Number(observation.store.syncStandbys.includes(instance.name)),
    instance.process?.member?.lsn ?? 0,
  ];
  const compare = (a: number[], b: number[]): number =>
    b.map((merit, index) => merit - (a[index] ?? 0)).find(Boolean) ?? 0;
  return observation.instances
    .filter((instance) => instance !== leaderOf(observation) && !unfitness(observation, instance))
    .sort((a, b) => compare(merits(a), merits(b)))[0];
}
