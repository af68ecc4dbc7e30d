import type { Instance, Observation } from '../../../observe/postgres/observation.ts';
import { isOnDrainedNode, isPromotable } from '../../common/members.ts';
import { isFollowing, leaderOf } from '../members/health.ts';
import { divergenceOf } from '../rebuilding/divergence.ts';
import { whyNewPod, whyPostgresRestart, whyRebuild } from '../updating/change-reasons.ts';

/** Why it would be unsafe to hand the primary's role to this instance. */
export function candidateRefusal(observation: Observation, instance: Instance): string | undefined {
  const { name, volume, pod } = instance;
  if (!isPromotable(instance)) return `${name} is a read replica, and those are never promoted`;
  if (instance.fenced) return `${name} is fenced`;
  if (!isFollowing(observation, instance)) return `${name} is not streaming from the primary`;
  if (!pod?.steady) return `${name} has only just restarted`;
  if (divergenceOf(observation, instance)) return `${name} has diverged from the primary`;
  if (!volume || volume.terminating || volume.rebuilding) return `${name} is losing its volume, or being rebuilt`;
  return isOnDrainedNode(observation, instance) ? `${name} is on a node that is being drained` : undefined;
}

/** Best one that is staying, needs nothing done to it, and is synchronous already. */
export function bestCandidate(observation: Observation): Instance | undefined {
  const rankOf = (instance: Instance): number[] => [
    Number(instance.wanted),
    Number(
      !(
        whyNewPod(observation, instance) ??
        whyPostgresRestart(observation, instance) ??
        whyRebuild(observation, instance)
      ),
    ),
    Number(observation.store.syncStandbys.includes(instance.name)),
    instance.pod?.member?.lsn ?? 0,
  ];
  const compare = (a: number[], b: number[]): number =>
    b.map((rank, index) => rank - (a[index] ?? 0)).find(Boolean) ?? 0;
  return observation.instances
    .filter((instance) => instance !== leaderOf(observation) && !candidateRefusal(observation, instance))
    .sort((a, b) => compare(rankOf(a), rankOf(b)))[0];
}
