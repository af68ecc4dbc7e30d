import type { CompareWAL } from '../../../actors/postgres/members/compare-wal.ts';
import { digest } from '../../../lib/digest.ts';
import { SECOND } from '../../../lib/time.ts';
import type { Instance, Observation } from '../../../observe/postgres/observation.ts';
import { stalled } from '../../common/decisions.ts';
import { lastResultOf, type Poll, pollEvery } from '../../common/polling.ts';
import { lastChecked } from '../access/drift.ts';
import { isFollowing, isUp, writerOf } from '../members/health.ts';
import type { Rule } from '../types.ts';

const FAILING_POLL_MS = 10 * SECOND;
const DIVERGED = 'it has diverged from the primary on the same timeline';

/** Either server gets WAL that the other lacks only while it is down, so each start calls for one comparison. */
function pollOf(observation: Observation, { name, pod }: Instance): Poll | undefined {
  const primary = writerOf(observation)?.pod;
  const timeline = primary?.member?.timeline;
  if (!primary || primary === pod || pod?.member?.state !== 'running' || !timeline || pod.member.timeline !== timeline)
    return undefined;
  const starts = [pod, primary].map(({ object, readinessSince, member }) => [
    object.metadata.uid,
    readinessSince,
    member?.serverReport?.startedAt,
  ]);
  return { key: `wal ${name}`, version: digest([starts, timeline]) };
}

/** Status keeps the finding, since it cannot be made again once the primary has recycled that WAL. */
export function divergenceOf(observation: Observation, instance: Instance): string | undefined {
  const poll = pollOf(observation, instance);
  const isNoted = observation.cluster.status.divergedVolumes?.includes(instance.volume?.name ?? '');
  const noted = isNoted && !isUp(observation, instance) ? DIVERGED : undefined;
  return (poll && lastResultOf(observation, poll)?.divergence) ?? noted;
}

export function divergedVolumes(observation: Observation): string[] | undefined {
  const found = observation.instances.flatMap((each) =>
    each.volume && !each.volume.rebuilding && divergenceOf(observation, each) ? each.volume.name : [],
  );
  return found.length > 0 ? found : undefined;
}

/** The comparisons that found nothing. */
export function soundComparisons(observation: Observation): Poll[] {
  return observation.instances.flatMap((instance) => {
    const poll = pollOf(observation, instance);
    return poll && lastResultOf(observation, poll) && !divergenceOf(observation, instance) ? poll : [];
  });
}

export const compareWAL: Rule<CompareWAL> = (observation) => {
  const primary = writerOf(observation);
  const { timeline, lsn = 0 } = primary?.pod?.member ?? {};
  if (!primary?.pod?.reachable || !timeline) return undefined;
  return observation.instances.flatMap((instance) => {
    const poll = instance.pod?.reachable && pollOf(observation, instance);
    if (!poll || divergenceOf(observation, instance)) return [];
    // Without reports, a restart too quick for the pod to be unready shows only in the replica being ahead.
    const areStartsKnown = [instance, primary].every(({ pod }) => pod?.member?.serverReport);
    const isAhead = (instance.pod?.member?.lsn ?? 0) > lsn;
    const isSuspect = !isFollowing(observation, instance) || (isAhead && !areStartsKnown);
    const command = { type: 'CompareWAL', replica: instance.name, primary: primary.name, timeline } as const;
    const isDue = isSuspect || lastChecked(observation, poll.key) !== poll.version;
    return isDue
      ? pollEvery(
          observation,
          poll,
          FAILING_POLL_MS,
          command,
          `Comparing the WAL of ${instance.name} with the primary's`,
        )
      : [];
  });
};

/** It may be the primary that went back in time, and then the replica has the only copy of some commits. */
export const divergedReplicas: Rule = (observation) =>
  observation.instances.flatMap((instance) => {
    const divergence = divergenceOf(observation, instance);
    const remedy = 'It may hold commits that the primary lacks. Copy what you need from it, and then rebuild it';
    return divergence ? stalled('Diverged', `${instance.name} cannot follow: ${divergence}. ${remedy}`) : [];
  });
