import { repositoryClaimsOf } from '../../builders/postgres/pods/pod-intent.ts';
import { type Observation, runsFirstImage } from '../../observe/postgres/observation.ts';
import type { Plan } from '../common/plan.ts';

/** Gives the cluster as it is once the claims of its repositories have been found. */
export function withRepositoryClaims(plan: Plan, observation: Observation): Observation {
  const { cluster, instances } = observation;
  const repositoryClaims = repositoryClaimsOf(cluster);
  const added = repositoryClaims.filter((name) => !cluster.status.repositoryClaims?.includes(name)).join(', ');
  if (!added) return observation;
  if (instances.some(runsFirstImage)) {
    plan.refusals.push(`the repository on ${added}: the cluster's image only knows repositories in S3`);
    return observation;
  }
  plan.notes.push(`The repository on ${added} is of no use until that claim exists and the instances have restarted.`);
  return { ...observation, cluster: { ...cluster, status: { ...cluster.status, repositoryClaims } } };
}
