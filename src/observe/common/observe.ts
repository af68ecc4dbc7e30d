import type { CommonCluster, CommonResource } from '../../api/common/cluster.ts';
import { labels } from '../../api/common/names.ts';
import { CHILD_KINDS, isKeptKind, type Kind, type LiveObject } from '../../api/common/objects.ts';
import { pauseOf } from '../../api/common/pause.ts';
import { isFinished, isRun, kindOfRun, queueOf, type Run, withEarlierResult } from '../../api/common/run.ts';
import type { Settings } from '../../api/operator/settings.ts';
import type { CommonObservation, Platform } from './observation.ts';
import type { CommonPollResult } from './poll-result.ts';

export interface CommonSources {
  resource: CommonResource;
  /** Everything that carries the cluster's name in its label, and its operations and backups. */
  objects: LiveObject[];
  pollResults?: ReadonlyMap<string, CommonPollResult>;
  platform: Platform;
  settings: Settings;
  now: number;
}

/** All that is observed in the same way for every database. */
export function observeCommon(
  { resource, objects, pollResults = new Map(), platform, now }: CommonSources,
  { uid, status }: CommonCluster,
): Omit<CommonObservation, 'cluster' | 'instances' | 'scratchPods'> & { runs: Run[] } {
  const isLeftover = ({ kind, metadata }: LiveObject): boolean =>
    !isKeptKind(kind) &&
    (metadata.labels?.[labels.clusterUID] ?? uid) !== uid &&
    !metadata.ownerReferences?.some((owner) => owner.uid === uid);
  const related = objects.filter(({ kind }) => (CHILD_KINDS as readonly Kind[]).includes(kind));
  const runs = objects.filter(isRun).map(withEarlierResult);
  const operations = runs.filter((run) => kindOfRun(run) === 'Operation');
  const pause = pauseOf(resource.metadata.annotations ?? {}, now);
  return {
    now,
    current: true,
    resource,
    // An edit may be the cure, so it starts the wait anew.
    deadline: status.observedGeneration === resource.metadata.generation ? status.deadline : undefined,
    children: related.filter((object) => !isLeftover(object)),
    leftovers: related.filter(isLeftover),
    runs,
    operations: queueOf(operations.filter(({ spec }) => spec.type !== 'Drill')),
    endedOperations: operations.filter(isFinished),
    pollResults,
    nextDeadline: { at: pause?.until ?? Infinity },
    pause,
    platform,
  };
}
