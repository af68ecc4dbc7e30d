import type { FinishArchiving } from '../../../actors/postgres/backups/finish-archiving.ts';
import { MINUTE } from '../../../lib/time.ts';
import type { Instance, Observation } from '../../../observe/postgres/observation.ts';
import type { Decision } from '../../cluster/types.ts';
import { isPromotable, isUp, runsFirstImage, writerOf } from '../members/health.ts';
import { pollEvery } from '../tasks/polling.ts';
import type { Rule } from '../types.ts';

/** A shutdown leaves a backlog for the next start. This is for the stops that no start follows. */
export const finishArchiving: Rule<FinishArchiving> = (observation) => {
  const { cluster, resource } = observation;
  const primary = writerOf(observation);
  const isPurged = resource.metadata.deletionTimestamp && cluster.spec.deletionPolicy.backups === 'Delete';
  if (!primary?.pod?.reachable || runsFirstImage(primary) || !cluster.status.repositories || isPurged) return undefined;
  return pollEvery(
    observation,
    { key: 'last stop', version: primary.pod.object.metadata.uid },
    5 * MINUTE,
    { type: 'FinishArchiving', instance: primary.name },
    `Having ${primary.name} archive all of its WAL when it stops`,
  );
};

/** For how long after it was found a hole in the archive may still be filled by a former primary. */
export function patienceWithHoles(observation: Observation): number {
  const { instances } = observation;
  if (instances.some(({ pod }) => pod?.member?.hasLeftovers)) return 60 * MINUTE;
  return instances.some((instance) => isPromotable(instance) && !isUp(observation, instance)) ? 5 * MINUTE : 0;
}

/** Its volume has the only copy of that WAL. A repository that does not work holds nothing up. */
export function awaitLeftovers({ cluster }: Observation, { name, pod }: Instance): Decision | undefined {
  return pod?.member?.hasLeftovers && cluster.status.repositories?.every(({ problem }) => !problem)
    ? { reason: `Waiting for ${name} to archive the WAL that it wrote as the primary`, isLengthy: true }
    : undefined;
}

export function describeUnusedSettings(observation: Observation): string | undefined {
  const { jobs, from, repositories } = observation.cluster.spec.backup;
  const keeps = repositories.some(({ whenBehind }) => whenBehind === 'keep');
  const unused = [jobs && 'backup.jobs', from === 'standby' && 'backup.from', keeps && 'whenBehind'].filter(Boolean);
  return unused.length > 0 && observation.instances.some(runsFirstImage)
    ? `The cluster's image is too old to follow ${unused.join(' and ')}: set spec.image to a current one`
    : undefined;
}
