import type { RemoveResource } from '../../../actors/common/remove-resource.ts';
import { queueOf } from '../../../api/common/run.ts';
import { redisNames } from '../../../api/redis/names.ts';
import type { TaskRequest } from '../../../builders/redis/task-pod.ts';
import { childOf } from '../../../observe/common/observation.ts';
import type { RedisObservation } from '../../../observe/redis/observation.ts';
import { wantedSource } from '../../../observe/redis/source.ts';
import type { TaskPod } from '../../../observe/redis/task-pod.ts';
import type { Decision } from '../../cluster/types.ts';
import { remove } from '../../common/child-objects.ts';
import { transientProblem } from '../../common/decisions.ts';
import type { RedisRule } from '../types.ts';

/** Says what a task's pod is doing, or what keeps it from starting. */
export function progressOfTask({ problem, reachable }: TaskPod, doing: string): Decision {
  if (problem) return transientProblem(problem.cause, `${doing}: ${problem.message}`);
  return { reason: reachable ? doing : `${doing}: its pod is starting`, isLengthy: reachable };
}

/** A pod of that name, which works for something else, must go first. */
export const isNameFree = (observation: RedisObservation, kind: TaskRequest['kind']): boolean =>
  !childOf(observation, 'Pod', redisNames.taskPod(observation.cluster, kind));

export const removeIdleTasks: RedisRule<RemoveResource> = (observation) => {
  const { backups, drills, scratchPods } = observation;
  const wanted = [
    wantedSource(observation)?.id,
    ...queueOf([...backups, ...drills]).map(({ metadata }) => metadata.uid),
  ];
  return scratchPods
    .filter(({ of }) => !wanted.includes(of))
    .flatMap(({ object }) => remove(object, 'its work has ended'));
};
