import type { FinishArchiving } from '../../../actors/postgres/backups/finish-archiving.ts';
import type { OwnRepository } from '../../../api/common/repository.ts';
import { MINUTE } from '../../../lib/time.ts';
import { type Instance, type Observation, runsFirstImage } from '../../../observe/postgres/observation.ts';
import { allow, defineStep } from '../../cluster/define-step.ts';
import type { Decision } from '../../cluster/types.ts';
import { isPromotable } from '../../common/members.ts';
import { pollEvery } from '../../common/polling.ts';
import { isUp, leaderOf, writerOf } from '../members/health.ts';
import type { Rule } from '../types.ts';

const isPurged = ({ cluster, resource }: Observation): boolean =>
  !!resource.metadata.deletionTimestamp && cluster.spec.deletionPolicy.backups === 'Delete';

/** A shutdown leaves a backlog for the next start. This is for the stops that no start follows. */
export const finishArchiving: Rule<FinishArchiving> = (observation) => {
  const { cluster } = observation;
  const primary = writerOf(observation);
  if (!primary?.pod?.reachable || runsFirstImage(primary) || !cluster.status.repositories || isPurged(observation))
    return undefined;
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

function isWaitedFor({ cluster }: Observation, { name, whenBehind }: OwnRepository): boolean {
  const problem = cluster.status.repositories?.find((each) => each.name === name)?.problem;
  return whenBehind === 'keep' || !problem || problem.cause === 'ArchiveBehind';
}

/** Its volume has the only copy of that WAL. A repository that does not work holds nothing up, unless it says `keep`. */
export function awaitLeftovers(observation: Observation, instance: Instance): Decision | undefined {
  const { name, pod } = instance;
  const { hasLeftovers, leftoversFor } = pod?.member ?? {};
  if (!hasLeftovers || !pod?.reachable) return undefined;
  // The archiver needs the control file. The files of a running server only seem unreadable.
  const { volume, server } = pod.probe ?? {};
  if (volume?.holds === 'unreadable' && !volume.isHalfRewound && !server && !isUp(observation, instance))
    return undefined;
  // It sets that WAL aside, and begins to send it, only when it has a primary to follow.
  if (!leftoversFor && !leaderOf(observation)) return undefined;
  const lacking = observation.cluster.spec.backup.repositories.filter(
    (each) => leftoversFor?.includes(each.name) ?? true,
  );
  return lacking.some((each) => isWaitedFor(observation, each))
    ? { reason: `Waiting for ${name} to archive the WAL that it wrote as the primary`, isLengthy: true }
    : undefined;
}

const awaitAllLeftovers: Rule = (observation) =>
  isPurged(observation) ? undefined : observation.instances.flatMap((each) => awaitLeftovers(observation, each) ?? []);

export const awaitingLeftovers = defineStep({
  name: 'awaitingLeftovers',
  region: 'lifecycle',
  description: 'Lets former primaries archive the WAL that only they have, before every instance stops.',
  deadline: { afterMs: 10 * MINUTE },
  rules: [allow({ awaitAllLeftovers })],
});
